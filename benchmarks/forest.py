"""Times the survival forest beside randomForestSRC and other packages, on one thread."""

import math
import warnings

import numpy as np
import shapes
from comprisk import CompetingRiskForest
from sksurv.ensemble import RandomSurvivalForest as SksurvForest
from timing import in_r, in_turn_with_r, print_header, print_row, print_versions, seconds

from parity.ground.frames import outcome_of, predictors_of
from pyimpl import RandomSurvivalForest

PEER_SECONDS = 10


def ranger(data, ntree):
    return in_r("time_ranger", data=data, ntree=ntree)["seconds"][0]


def scikit_survival(data, ntree):
    X, y = predictors_of(data), outcome_of(data)
    forest = SksurvForest(
        ntree,
        max_features=math.ceil(math.sqrt(X.shape[1])),
        min_samples_split=30,
        min_samples_leaf=1,
        oob_score=True,
        low_memory=True,
        random_state=1,
    )
    return seconds(lambda: forest.fit(X, y))


def comprisk(data, ntree):
    X = predictors_of(data).to_numpy(float)
    forest = CompetingRiskForest(
        ntree,
        min_samples_split=30,
        min_samples_leaf=1,
        splitrule="logrank",
        nsplit=10,
        time_grid=150,
        n_jobs=1,
        random_state=1,
    )
    return seconds(lambda: forest.fit(X, data["time"].to_numpy(), data["event"].to_numpy()).oob_score())


def peer_seconds(peer, data, ntree):
    """A peer too slow to grow every tree is timed on fewer, and extrapolated along its last two runs."""
    peer(data[:200], 2)
    count, taken = 2, peer(data, 2)
    while True:
        fewer, quicker = count, taken
        count = min(2 * count, ntree)
        taken = peer(data, count)
        if count == ntree:
            return taken, ""
        if taken > PEER_SECONDS:
            return taken + (ntree - count) * (taken - quicker) / (count - fewer), f", from {count} trees"


def against_r(data, ntree):
    """Seconds for R, and for our fit, our fit with all curves, and our fit on two threads."""
    X, y = predictors_of(data), outcome_of(data)
    forest, threaded = (RandomSurvivalForest(ntree, random_state=1, n_jobs=n_jobs) for n_jobs in (1, 2))
    works = (lambda: forest.fit(X, y), lambda: forest.fit(X, y).predict_training(), lambda: threaded.fit(X, y))
    r, times = in_turn_with_r(lambda: in_r("time_rfsrc", data=data, ntree=ntree), *works)
    for model in (forest, threaded):
        every_tree, out_of_bag = model.predict_training()
        for ours, theirs in zip([*every_tree, *out_of_bag], r["value"].values(), strict=True):
            np.testing.assert_array_equal(ours, theirs)
        np.testing.assert_array_equal(model.oob_prediction_, r["value"]["predicted.oob"])
    return times


def main():
    warnings.filterwarnings("ignore", "Some inputs do not have OOB")
    print_versions(["numba", "scikit-survival", "comprisk"], ["randomForestSRC", "ranger"])
    print_header("Shape", "Trees", "randomForestSRC", "Fit with OOB error", "With all curves", "Two threads")
    ours = {}
    for name, (make, ntree) in shapes.FORESTS.items():
        r, fit, curves, threaded = against_r(make(), ntree)
        ours[name] = fit
        cells = [f"{taken:.3f} s ({r / taken:.0f}x)" for taken in (fit, curves)]
        print_row(name, f"{ntree:,}", f"{r:.2f} s", *cells, f"{fit / threaded:.2f}x one")
    print_header("Shape", "ranger", "scikit-survival", "comprisk")
    for name, (make, ntree) in shapes.FORESTS.items():
        timings = [peer_seconds(peer, make(), ntree) for peer in (ranger, scikit_survival, comprisk)]
        print_row(name, *(f"{taken:.1f} s ({taken / ours[name]:.0f}x{note})" for taken, note in timings))


if __name__ == "__main__":
    main()
