"""The Brier curves of models under resampling, as `pec::pec` estimates them.

Rules: docs/internals/pec.md, "Resampled estimates".
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyimpl.arrays import Floats
from pyimpl.checks import one_of
from pyimpl.metrics import pec_grid
from pyimpl.outcome import Outcome, as_numbers, read_outcome
from pyimpl.random import RRandom
from pyimpl.resampling.models import Entries, FittedModel, KaplanMeier, complete_table, refuse_missing
from pyimpl.resampling.refits import Refits, mean_of_samples
from pyimpl.resampling.result import PredictionError
from pyimpl.resampling.scoring import Scorer
from pyimpl.resampling.splits import Splits


def prediction_error(
    model: Any,
    X: Any,
    y: Any,
    split_method: str = "none",
    *,
    B: int | None = None,
    M: float | None = None,
    cens_model: str = "marginal",
    covariates: Any = None,
    ipcw_refit: bool = False,
    times: ArrayLike | None = None,
    exact: bool = True,
    random_state: int | RRandom | None = None,
    r_defects: bool = False,
) -> Any:
    """Estimate the Brier curves of models by cross-validation or the bootstrap, as `pec::pec` does.

    Parameters
    ----------
    model : estimator, None, or a dictionary or list of them
        Any estimator that has `fit` and `predict_survival_function`, which is never changed. An unfitted one is first
        fitted to all rows on the same random stream. A fitted one gives the apparent curve as it stands, and is
        refitted on its own columns. None means Kaplan-Meier, which is pec's "Reference". Several models share the
        resamples and the stream, in their order.
    X : data frame, array or dictionary of them
        The predictors, with no missing values. A dictionary gives each model its own, by name. Kaplan-Meier needs none,
        unless they are the Cox weights' covariates.
    y : structured array of shape (n_rows,)
        The outcomes, as `survival_outcome` makes them. None may be missing.
    split_method : str, default "none"
        "none", "cv10" (or another number of folds), "loocv", "BootCv", "Boot632" or "Boot632plus". Letter case is
        ignored.
    B : int, optional
        The number of repeats, at most 1,000,000. The default is 1 for cross-validation and 100 for the bootstrap.
    M : int, optional
        The number of rows in a bootstrap sample, less any fraction. The default is all rows, drawn with replacement.
        Fewer than all are drawn without replacement.
    cens_model : {"marginal", "cox"}, default "marginal"
        The model of censoring behind the weights, which is fitted once, on all rows. "cox" is pec's default when its
        formula has covariates.
    covariates : data frame or array of shape (n_rows, n_covariates), optional
        The covariates of the Cox model of censoring. The default is `X`.
    ipcw_refit : bool, default False
        Whether each bootstrap sample's weights are fitted on the rows that it left out. This is pec's `ipcw.refit`.
    times : array-like, optional
        Times at which to score. The grid always starts at 0, and ends within the follow-up.
    exact : bool, default True
        With True, every observed time is scored as well as `times`. With False only `times` are, and they default to
        101 evenly spaced ones.
    random_state : int or RRandom, optional
        The seed or stream for the resamples and the fits. The default is that of the first model that has one.
    r_defects : bool, default False
        Whether to give R's figure where R is wrong.

    Returns
    -------
    PredictionError, or a dictionary or list of them
        The curves of each model, and their integral.
    """
    outcome, entries = read_outcome(y), Entries(model, X)
    refuse_missing("y", outcome.time)
    one_of("ipcw_refit", ipcw_refit, (True, False))
    covariates = _censoring_covariates(cens_model, covariates, X, outcome)
    splits = Splits.named(split_method, len(outcome.time), B, M)
    scorer, stream = Scorer(outcome, _grid(outcome, times, exact), covariates, r_defects), entries.stream(random_state)
    models = [
        KaplanMeier(outcome, r_defects)
        if each is None
        else FittedModel.of(each, entries.X[name], outcome, stream, r_defects)
        for name, each in entries.models.items()
    ]
    refits = Refits(models, outcome, splits, stream)

    apparent = [scorer.score([each]) for each in refits.apparent()]
    no_information: Any = [None] * len(models)
    resampled: Any = [None] * len(models)
    if splits.method == "Boot632plus":
        no_information = [scorer.no_information(each.survival) for each in refits.apparent()]
    if splits.is_bootstrap:
        score = scorer.score_with_own_weights if ipcw_refit else lambda part: scorer.score([part])
        resampled = mean_of_samples(
            (np.array(list(map(score, each))) for each in refits.bootstrap()), splits.B, r_defects
        )
    elif splits.B:
        resampled = np.mean([list(map(scorer.score, each)) for each in refits.cross_validation()], axis=0)
    return entries.like_given(
        [
            PredictionError(splits.method, scorer.times, *curves, splits.combined(*curves), r_defects)
            for curves in zip(apparent, resampled, no_information, strict=True)
        ]
    )


def _grid(outcome: Outcome, times: ArrayLike | None, exact: bool) -> Floats:
    one_of("exact", exact, (True, False))
    if times is None:
        return pec_grid(outcome, exact)
    wanted = np.unique(as_numbers(times, "times"))
    if not np.all(wanted >= 0):
        raise ValueError("times must be numbers of 0 or more.")
    # pec lists a time twice if it is both asked for and observed.
    grid = np.sort(np.concatenate([[0], wanted, np.unique(outcome.time)])) if exact else np.union1d([0], wanted)
    return np.asarray(grid[grid <= outcome.time.max()], np.float64)


def _censoring_covariates(cens_model: str, covariates: Any, X: Any, outcome: Outcome) -> pd.DataFrame | None:
    one_of("cens_model", cens_model, ("marginal", "cox"))
    if cens_model == "cox" and covariates is None and isinstance(X, Mapping):
        raise ValueError("Each model has its own X, so pass the covariates of the Cox weights as covariates=.")
    if cens_model == "cox":
        return (
            complete_table("X", X, outcome) if covariates is None else complete_table("covariates", covariates, outcome)
        )
    if covariates is not None:
        raise ValueError("Marginal weights use no covariates. Pass cens_model='cox', or leave them out.")
    return None
