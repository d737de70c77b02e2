"""Times the forests for numbers, classes and competing risks beside R and other packages, on one thread.

Each time is that of a fit with its out-of-bag error. R's competing-risk forest is quadratic in untied times, and
takes minutes for one tree of the long shape, so it is left out there. `--trial` runs a tiny shape.
"""

import math
import sys
import warnings

import numpy as np
import pandas as pd
import shapes
from comprisk import CompetingRiskForest as CompriskForest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from timing import in_r, print_header, print_row, print_versions, seconds, warm_seconds

from pyimpl import ClassificationForest, CompetingRiskForest, RegressionForest, competing_outcome

# Rows, predictors, and the trees for numbers or classes and for competing risks.
SHAPES = [(2_000, 20, 100, 50), (50_000, 12, 8, 4)]
TRIAL_SHAPES = [(300, 6, 3, 2)]
MOST_TIMES_FOR_R = 2_000


def cell(taken, ours):
    return f"{taken:.2f} s ({taken / ours:.1f}x)"


def beside_r(forest, X, y, data):
    """Our seconds, and R's cell. The two forests are checked to be the same."""
    ours = warm_seconds(lambda: forest.fit(X, y), 3)
    if "time" in data and data["time"].nunique() > MOST_TIMES_FOR_R:
        return ours, "not run"
    r = in_r("time_family", data=data, ntree=forest.ntree)
    np.testing.assert_array_equal(forest.oob_prediction_, r["value"])
    return ours, cell(r["seconds"][0], ours)


def with_y(X, y, ntree):
    is_class, p = y.dtype == "category", X.shape[1]
    forest = (ClassificationForest if is_class else RegressionForest)(ntree, random_state=1)
    mtry = math.ceil(math.sqrt(p) if is_class else p / 3)
    ours, r = beside_r(forest, X, y, X.assign(y=y))
    in_r("time_ranger_family", data=X.assign(y=y)[:100], ntree=1, mtry=mtry, nodesize=1)  # loads the package
    ranger = in_r("time_ranger_family", data=X.assign(y=y), ntree=ntree, mtry=mtry, nodesize=forest.nodesize)
    # n draws with replacement reach 0.632 n rows, which are all that scikit-learn looks at.
    peer = (RandomForestClassifier if is_class else RandomForestRegressor)(
        ntree, max_features=mtry, min_samples_split=2 * forest.nodesize, oob_score=True, random_state=1
    )
    return f"{ours:.3f} s", r, cell(ranger["seconds"][0], ours), cell(seconds(lambda: peer.fit(X, y)), ours), ""


def with_causes(X, time, status, ntree):
    forest = CompetingRiskForest(ntree, random_state=1)
    ours, r = beside_r(forest, X, competing_outcome(time, status), X.assign(time=time, event=status))
    peer = CompriskForest(
        ntree,
        max_depth=100,
        min_samples_split=30,
        min_samples_leaf=1,
        nsplit=10,
        time_grid=150,
        n_jobs=1,
        random_state=1,
    )
    peer.fit(X.to_numpy()[:200], time[:200], status[:200]).oob_score()  # compiles its kernels
    taken = seconds(lambda: peer.fit(X.to_numpy(), time, status).oob_score())
    return f"{ours:.3f} s", r, "", "", cell(taken, ours)


def main(sizes):
    warnings.filterwarnings("ignore", "Some inputs do not have OOB")
    print_versions(["numba", "scikit-learn", "comprisk"], ["randomForestSRC", "ranger"])
    print_header("Outcome", "Shape", "Trees", "pyimpl", "randomForestSRC", "ranger", "scikit-learn", "comprisk")
    for n, p, ntree, fewer in sizes:
        X, y, time, status = shapes.every_outcome(n, p)
        shape = f"{n:,} x {p}"
        print_row("numbers", shape, ntree, *with_y(X, y, ntree))
        for k in (2, 4):
            print_row(
                f"{k} classes", shape, ntree, *with_y(X, pd.qcut(y, k, list("abcd")[:k]).cat.as_unordered(), ntree)
            )
        print_row("2 causes, untied times", shape, fewer, *with_causes(X, time, status, fewer))
        print_row("2 causes, tied times", shape, fewer, *with_causes(X, np.ceil(30 * time), status, fewer))


if __name__ == "__main__":
    main(TRIAL_SHAPES if sys.argv[1:] == ["--trial"] else SHAPES)
