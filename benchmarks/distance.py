"""How far scikit-survival and scikit-learn are from R: python benchmarks/distance.py

pyimpl stands in for R, whose model it is. Later rows take one cause of the gap away at a time.
"""

from importlib import metadata

import numpy as np
from scipy.special import expit
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier
from sksurv import metrics
from sksurv.ensemble import RandomSurvivalForest as TheirForest

from parity import datasets
from parity.comparing.statistical import judge_statistically
from parity.ground.case import Case
from parity.ground.frames import outcome_of, predictors_of
from parity.judging.candidates import load
from parity.judging.engines import run_pyimpl
from pyimpl import RandomSurvivalForest
from pyimpl.metrics import concordance, integrated_brier_score

SEEDS = 10
MAIN = ("new_survival", "new_probability")
PREDICTIONS = (*MAIN, "new_mortality", "new_chf", "new_score", "new_class")
FOREST = {"ntree": 100}
UNBAGGED = {"bag_frac": 1, "cp": -1, "maxdepth": 1}


class OnRsScale(AdaBoostClassifier):
    """ada's probability, from scikit-learn's trees and stage weights."""

    def predict_proba(self, X):
        second = expit(self.decision_function(X) * self.estimator_weights_.sum() / 2)
        return np.column_stack([1 - second, second])


SURVIVAL_ROWS = [
    ("forest", "Forest, its own defaults", TheirForest(), FOREST),
    ("forest", "Forest, arguments translated", "sksurv-forest", FOREST),
    ("forest", "and R with `nsplit=0`", "sksurv-forest", FOREST | {"nsplit": 0}),
    ("forest", 'and R with `samptype="swr"`', "sksurv-forest", FOREST | {"nsplit": 0, "samptype": "swr"}),
    ("survival-tree", "Tree, `nodesize=15`", "sksurv-tree", {"nodesize": 15}),
]
CLASS_ROWS = [
    ("adaboost", "AdaBoost, its own defaults", AdaBoostClassifier(), {}),
    ("adaboost", "AdaBoost, arguments translated", "sklearn-adaboost", {}),
    ("adaboost", "and stumps with `bag.frac=1, cp=-1`", "sklearn-adaboost", UNBAGGED),
    ("adaboost", "and probabilities on R's scale", OnRsScale, UNBAGGED),
    ("tree", "Tree, its own defaults", DecisionTreeClassifier(), {}),
    ("tree", "Tree, arguments translated", "sklearn-tree", {}),
]


def judged(case, target):
    candidate = load(target)
    by_rank = candidate.run(case)[1].by_rank
    return judge_statistically(
        case, run_pyimpl, lambda each: candidate.run(each)[0], most_seeds=SEEDS, by_rank=by_rank, margins_suffice=True
    )


def print_models(names, rows, measures):
    print(f"\n| Model | Data | {' | '.join(measures)} | Per-row gap | R's spread | Verdict |")
    print("|---" * (len(measures) + 5) + "|")
    for procedure, label, target, arguments in rows:
        for name in names:
            case = Case(name, procedure, {"train": datasets.load(name).dropna()}, arguments, wanted=PREDICTIONS)
            found = judged(case, target)
            gaps = " | ".join(f"{each.gap:+.3f}" for each in found.intervals[: len(measures)])
            (by_row,) = (each for each in found.intervals if each.measure == "per-row gap" and each.output in MAIN)
            print(
                f"| {label} | {name} | {gaps} | {by_row.gap:.3f} | {by_row.spread:.3f} | {found.status} |", flush=True
            )


def metric_gaps(frame):
    """scikit-survival's figure less R's, for the same out-of-bag predictions."""
    y = outcome_of(frame)
    forest = RandomSurvivalForest(random_state=1).fit(predictors_of(frame), y)
    risk, tau = forest.oob_prediction_, np.quantile(y["time"], 0.9)
    within = forest.unique_times_ < y["time"].max()
    times, survival = forest.unique_times_[within], forest.oob_survival_function_[:, within]
    harrell = metrics.concordance_index_censored(y["event"], y["time"], risk)[0]
    ipcw, ibs = (
        metrics.concordance_index_ipcw(y, y, risk, tau)[0],
        metrics.integrated_brier_score(y, y, survival, times),
    )
    return {
        "`concordance_index_censored` against `concordance`": harrell - concordance(y, risk).value,
        "`concordance_index_censored` against `get.cindex`": harrell - concordance(y, risk, "randomForestSRC").value,
        "`concordance_index_ipcw` against `concordance`, n/G2": ipcw - concordance(y, risk, "uno", tau=tau).value,
        "`integrated_brier_score` against `crps` of `pec`": ibs - integrated_brier_score(y, survival, times).value,
    }


def print_metrics():
    frames = {name: datasets.load(name).dropna() for name in ("veteran", "GBSG2", "pbc")}
    frames["pbc in years"] = frames["pbc"].assign(time=np.ceil(frames["pbc"]["time"] / 365.25))
    gaps = [metric_gaps(frame) for frame in frames.values()]
    print(f"\n| Metric | {' | '.join(frames)} |\n{'|---' * (len(frames) + 1)}|")
    for label in gaps[0]:
        print(f"| {label} | {' | '.join(f'{each[label]:+.5f}' for each in gaps)} |")


if __name__ == "__main__":
    print(", ".join(f"{name} {metadata.version(name)}" for name in ("scikit-survival", "scikit-learn")))
    print_metrics()
    print_models(("Pima", "biopsy"), CLASS_ROWS, ("Error", "Sensitivity", "Specificity"))
    print_models(("veteran", "pbc"), SURVIVAL_ROWS, ("C-index", "IBS"))
