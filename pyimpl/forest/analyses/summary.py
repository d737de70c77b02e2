"""The figures that R prints for a forest.

Rules: docs/internals/forest-analyses.md, "The summary".
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyimpl.forest.analyses.families import Fit
from pyimpl.forest.releases import settled

_LABELS = {
    "family": "Family",
    "n_rows": "Rows",
    "counts": "Outcomes",
    "ntree": "Trees",
    "nodesize": "Node size",
    "mean_leaves": "Mean number of leaves",
    "mtry": "Predictors tried at each split",
    "n_predictors": "Predictors",
    "sampling": "Sampling",
    "sampsize": "Rows in each sample",
    "splitrule": "Split rule",
    "nsplit": "Random cuts",
    "imbalance_ratio": "Imbalance ratio",
    "r_squared": "Out-of-bag R squared",
    "brier": "Out-of-bag Brier score",
    "normalized_brier": "Out-of-bag normalized Brier score",
    "auc": "Out-of-bag AUC",
    "log_loss": "Out-of-bag log-loss",
    "pr_auc": "Out-of-bag PR-AUC",
    "g_mean": "Out-of-bag G-mean",
    "crps": "Out-of-bag CRPS",
    "standardized_crps": "Out-of-bag standardized CRPS",
    "error": "Out-of-bag error",
    "misclassification": "Out-of-bag share misclassified",
}


@dataclass(frozen=True, eq=False, repr=False)
class ForestSummary:
    """What R prints for a forest. A figure is None if the family lacks it, or if there is nothing to score.

    Attributes
    ----------
    family : str
        R's name for it: "surv", "surv-CR", "regr" or "class".
    n_rows, n_predictors : int
        How many the forest used.
    counts : Series or None
        The number of events of each cause, or of rows of each class.
    ntree, nodesize, mtry, sampsize, nsplit : int
        The settings that were in effect.
    sampling, splitrule : str
        Likewise. The first is "swor", "swr", "none" or "by.user".
    mean_leaves : float
        The mean number of leaves in a tree.
    error : float or Series
        The last row of R's `err.rate`. It has an entry for each cause, or for "all" and then each class.
    r_squared : float
        One minus the error over the variance of the outcome.
    crps, standardized_crps : float
        The area under the Brier curve of a survival forest, and that area over the last grid time.
    brier, normalized_brier, auc, log_loss : float
        As `pyimpl.metrics.class_scores` gives them.
    imbalance_ratio, pr_auc, g_mean : float
        For two classes, as `pyimpl.metrics.two_class_scores` gives them at a threshold of 0.5.
    confusion : DataFrame
        The counts of `oob_class_`, with a row for each true class and a column for each predicted one.
    misclassification : float
        The share of those that are wrong. It differs from `error` where classes tie.
    """

    family: str
    n_rows: int
    n_predictors: int
    counts: "pd.Series[int] | None"
    ntree: int
    nodesize: int
    mtry: int
    sampsize: int
    nsplit: int
    sampling: str
    splitrule: str
    mean_leaves: float
    error: Any = None
    r_squared: float | None = None
    crps: float | None = None
    standardized_crps: float | None = None
    brier: float | None = None
    normalized_brier: float | None = None
    auc: float | None = None
    log_loss: float | None = None
    imbalance_ratio: float | None = None
    pr_auc: float | None = None
    g_mean: float | None = None
    confusion: pd.DataFrame | None = None
    misclassification: float | None = None

    def __repr__(self) -> str:
        labels = _LABELS | {"counts": "Rows by class" if self.family == "class" else "Events by cause"}
        shown = {label: _shown(value) for name, label in labels.items() if (value := getattr(self, name)) is not None}
        lines = [f"{label:>{max(map(len, shown))}}: {text}" for label, text in shown.items()]
        return "\n".join(lines if self.confusion is None else [*lines, "", self.confusion.to_string()])


def _shown(value: Any) -> str:
    if isinstance(value, pd.Series):
        return ", ".join(f"{name} = {_shown(each)}" for name, each in value.items())
    return f"{value:.8g}" if isinstance(value, float) else str(value)


def summarise(fit: Fit) -> ForestSummary:
    model, forest = fit.model, fit.model._forest
    p, is_random = len(forest.coding.predictors), model.splitrule == "random"
    figures = {}
    if not np.isnan(forest.oob_prediction).all():
        error = pd.Series(model._oob_errors, model._error_names()) if fit.targets else model.oob_error_
        figures = {"error": error, **fit.figures()}
    return ForestSummary(
        family=fit.NAME,
        n_rows=len(fit.rows),
        n_predictors=p,
        counts=fit.counts,
        ntree=len(forest.trees.members),
        nodesize=int(model.nodesize),
        mtry=1 if is_random else min(int(model.mtry or model._default_mtry(p)), p),
        sampsize=forest.trees.members.shape[1],
        nsplit=1 if is_random else int(model.nsplit),
        sampling=settled(model.samptype, model._release()) if model.bootstrap == "by.root" else model.bootstrap,
        splitrule=model.splitrule,
        mean_leaves=float(model.leaf_counts_.mean()),
        **figures,
    )
