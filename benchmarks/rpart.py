"""Times rpart's three trees beside R and scikit-learn, on one thread and with ten-fold cross-validation.

`python benchmarks/rpart.py ROWSxPREDICTORS ...` chooses the sizes. scikit-learn does not cross-validate as it fits, so
one tree of its own, with as many leaves, is set beside one of ours.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from timing import in_turn_with_r, print_header, print_row, warm_seconds

from pyimpl import RpartClassifier, RpartRegressor, RpartSurvival, survival_outcome
from rbridge import RSession

SCRIPT = Path(__file__).with_suffix(".R")


def problems(n, p):
    """Independent normal predictors, of which four matter."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n, p))).add_prefix("x")
    signal = (X["x0"] + 0.7 * X["x1"] * (X["x2"] > 0) + 0.5 * X["x3"]).to_numpy()
    number, time, censoring = signal + rng.normal(size=n), rng.exponential(np.exp(-signal)), rng.exponential(2, n)
    label, outcome = (
        pd.cut(number, [-np.inf, -0.6, 0.6, np.inf], labels=list("abc")),
        {
            "time": np.minimum(time, censoring),
            "event": time < censoring,
        },
    )
    yield RpartSurvival, X, survival_outcome(**outcome), X.assign(**outcome), None
    yield RpartRegressor, X, number, X.assign(y=number), DecisionTreeRegressor
    yield RpartClassifier, X, label, X.assign(y=label), DecisionTreeClassifier


def compare(session, estimator, X, y, data, peer):
    model = estimator(random_state=1)
    r, (theirs, taken, in_full) = in_turn_with_r(
        lambda: session.call("time_rpart", {"data": data, "repeats": 3}, [SCRIPT]),
        lambda: model.fit(X, y),
        lambda: model.fit(X, y).splits_,
        rounds=5,
    )
    np.testing.assert_array_equal(model.cptable_, r["table"])
    beside = ""
    if peer:
        one_tree = peer(min_samples_split=20, min_samples_leaf=7, max_leaf_nodes=max(model.n_leaves_, 2))
        peers, alone = (warm_seconds(lambda each=each: each.fit(X, y), 3) for each in (one_tree, estimator(xval=0)))
        beside = f"{alone:.4f} s against {peers:.4f} s ({peers / alone:.1f}x)"
    ours = (f"{each:.4f} s ({theirs / each:.1f}x)" for each in (taken, in_full))
    print_row("{:,} x {}".format(*X.shape), estimator.__name__, f"{theirs:.3f} s", *ours, beside)


def main(sizes):
    print_header("Size", "Model", "R", "pyimpl", "With splits_ and importance", "xval=0 against scikit-learn")
    with RSession(timeout=None) as session:
        for n, p in sizes:
            for problem in problems(n, p):
                compare(session, *problem)


if __name__ == "__main__":
    main([tuple(map(int, size.split("x"))) for size in sys.argv[1:]] or [(600, 10), (2000, 20), (50_000, 12)])
