"""Times AdaBoost beside ada and scikit-learn, and the classification tree beside tree, on one thread.

`python benchmarks/classifiers.py ROWS ...` chooses the sizes.
"""

import sys
from functools import partial

import numpy as np
import shapes
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier
from timing import in_r, in_turn_with_r, print_header, print_row, print_versions, seconds

from pyimpl import AdaBoost, ClassificationTree
from pyimpl.boost.estimator import M1

ITERATIONS = 100

# For M1, R is spared the competitors and surrogates that it does not need.
SETTINGS = {
    "default": {},
    "unpruned": {"cp": -1, "minsplit": 0, "xval": 0},
    "M1": M1 | {"maxcompete": 0, "maxsurrogate": 0},
}
ADAS_OWN = ("iter", "nu", "bag_frac")  # the rest are rpart's


def boosting(data, depth):
    X, y = data.drop(columns="y"), data["y"]
    peer = AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth), n_estimators=ITERATIONS, random_state=1)
    peer_seconds = seconds(lambda: peer.fit(X, y))
    for name, chosen in SETTINGS.items():
        control = chosen | {"iter": ITERATIONS, "maxdepth": depth}
        own = {key: control.pop(key) for key in ADAS_OWN if key in control}
        model = AdaBoost(**own, **control, random_state=1)
        request = {"data": data, "boosting": {key.replace("_", "."): own[key] for key in own}, "control": control}
        r, (r_seconds, taken) = in_turn_with_r(partial(in_r, "time_ada", **request), partial(model.fit, X, y))
        np.testing.assert_array_equal(model.alpha_, r["value"])
        peers = (f"{theirs:.2f} s ({theirs / taken:.0f}x)" for theirs in (r_seconds, peer_seconds))
        print_row(f"{len(data):,}", name, depth, f"{taken:.3f} s", *peers)


def tree(data):
    X, y = data.drop(columns="y"), data["y"]
    model = ClassificationTree(prune="misclass", random_state=1)
    r, (theirs, taken) = in_turn_with_r(partial(in_r, "time_tree", data=data), partial(model.fit, X, y))
    np.testing.assert_array_equal(model.cv_.dev, r["value"])
    print_row(f"{len(data):,}", f"{taken:.3f} s", f"{theirs:.2f} s ({theirs / taken:.0f}x)")


def main(sizes):
    print_versions(["numba", "scikit-learn"], ["ada", "rpart", "tree"])
    print_header("Rows", "pyimpl", "tree with cv.tree")
    for n in sizes:
        tree(shapes.mortality(n))
    print_header("Rows", "Setting", "Depth", "pyimpl", "ada", "scikit-learn's M1")
    for n in sizes:
        for depth in (1, 2, 4):
            boosting(shapes.mortality(n), depth)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [6300])
