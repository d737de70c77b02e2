"""Times what follows a forest beside R, on one thread and simulated data: python benchmarks/analyses.py [ROWS]"""

import sys
import warnings
from pathlib import Path

import numpy as np
from features import measured, shown, table
from timing import print_header, print_row, seconds

import pyimpl
from rbridge import RSession

NTREE = 50
TRIALS = {"nodesize_try": [3, 15], "ntree_try": NTREE}
ACTIONS = {
    "partial": lambda forest, X, y: forest.partial("x0", np.linspace(-2, 2, 10)),
    "partial curves": lambda forest, X, y: forest.partial("x0", np.linspace(-2, 2, 10), times=[100, 500]),
    "plot.variable": lambda forest, X, y: forest.partial_effects(["x0", "x7"]),
    "print": lambda forest, X, y: forest.summary(),
    "tune.nodesize": lambda forest, X, y: forest.tune_nodesize(X, y, **TRIALS),
    "tune": lambda forest, X, y: forest.tune(X, y, **TRIALS, do_best=False),
    "subsample": lambda forest, X, y: forest.subsample(B=3).intervals(),
    "var.select": lambda forest, X, y: forest.var_select(conservative="low"),
}


def families(n):
    """Each one's label, data, forest and outcome."""
    timed, numbers, classes = table(n, 8), measured(n, 8), table(n, 8, classes=3)
    causes, gaps = timed.assign(event=timed["event"] * np.resize([1, 2], n)), table(n, 8, missing=0.05)
    settings = {"ntree": NTREE, "random_state": 1}
    survival = pyimpl.survival_outcome(timed["time"], timed["event"])
    yield "survival", timed, pyimpl.RandomSurvivalForest(**settings), survival
    imputing = pyimpl.RandomSurvivalForest(**settings, na_action="impute")
    yield "survival, imputed", gaps, imputing, pyimpl.survival_outcome(gaps["time"], gaps["event"])
    competing = pyimpl.competing_outcome(causes["time"], causes["event"])
    yield "competing risks", causes, pyimpl.CompetingRiskForest(**settings), competing
    yield "regression", numbers, pyimpl.RegressionForest(**settings), numbers["y"]
    yield "classification", classes, pyimpl.ClassificationForest(**settings), classes["y"]


def main(n):
    warnings.simplefilter("ignore")
    print_header("Family", "Function", "pyimpl", "R", "Ratio")
    with RSession(timeout=None) as session:
        for label, data, forest, y in families(n):
            X = data.drop(columns=["time", "event", "y"], errors="ignore")
            forest.fit(X, y)
            actions = [name for name in ACTIONS if "time" in data or name != "partial curves"]
            request = {"data": data, "actions": actions, "ntree": NTREE, "trials": TRIALS}
            in_r = session.call("time_analyses", request, [Path(__file__).with_suffix(".R")])
            for name, theirs in zip(actions, in_r, strict=True):
                ours = min(seconds(lambda: ACTIONS[name](forest, X, y)) for _ in range(3))  # noqa: B023
                print_row(label, name, shown(ours), shown(theirs), f"{theirs / ours:.1f}x")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
