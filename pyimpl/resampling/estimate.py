"""Refitting and scoring in pec's order, which decides what each fit draws from R's stream.

Rules: docs/internals/pec.md, "Resampled estimates".
"""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyimpl.arrays import Floats, Ints
from pyimpl.checks import one_of
from pyimpl.forest.survival.base import SurvivalEstimator
from pyimpl.frames import as_pandas
from pyimpl.metrics import kaplan_meier, pec_grid
from pyimpl.outcome import Outcome, as_numbers, read_outcome, require_rows
from pyimpl.random import RRandom, as_stream
from pyimpl.resampling.result import PredictionError
from pyimpl.resampling.scoring import Predicted, Scorer
from pyimpl.resampling.splits import Splits
from pyimpl.steps import StepFunction


def prediction_error(
    model: SurvivalEstimator | None,
    X: Any,
    y: Any,
    split_method: str = "none",
    *,
    B: int | None = None,
    M: float | None = None,
    cens_model: str = "marginal",
    covariates: Any = None,
    times: ArrayLike | None = None,
    exact: bool = True,
    random_state: int | RRandom | None = None,
    r_defects: bool = False,
) -> PredictionError:
    """Estimate a model's Brier curve by cross-validation or the bootstrap, as `pec::pec` does.

    Parameters
    ----------
    model : RandomSurvivalForest, SurvivalTree or None
        The model, which is never changed. An unfitted one is first fitted to all rows on the same random stream. A
        fitted one gives the apparent curve as it stands. None means Kaplan-Meier, which is pec's "Reference".
    X : data frame or array of shape (n_rows, n_predictors)
        The predictors, with no missing values. Kaplan-Meier needs none, unless they are the Cox weights' covariates.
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
    times : array-like, optional
        Times at which to score. The grid always starts at 0, and ends within the follow-up.
    exact : bool, default True
        With True, every observed time is scored as well as `times`. With False only `times` are, and they default to
        101 evenly spaced ones.
    random_state : int or RRandom, optional
        The seed or stream for the resamples and the fits. The default is the model's `random_state`.
    r_defects : bool, default False
        Whether to give R's figure where R is wrong.

    Returns
    -------
    PredictionError
        The curves, and their integral.
    """
    if not (model is None or isinstance(model, SurvivalEstimator)):
        raise ValueError(f"model must be a RandomSurvivalForest, a SurvivalTree or None, not {type(model).__name__}.")
    outcome = read_outcome(y)
    _refuse_missing("y", outcome.time)
    covariates = _censoring_covariates(cens_model, covariates, X, outcome)
    splits = Splits.named(split_method, len(outcome.time), B, M)
    grid = _grid(outcome, times, exact)
    stream = as_stream(getattr(model, "random_state", None) if random_state is None else random_state)
    order = np.lexsort((~outcome.event, outcome.time))  # pec's row numbers refer to this order
    if model is not None:
        X, model = _complete_table("X", X, outcome), copy.copy(model).set_params(random_state=stream)
        if not hasattr(model, "seed_"):
            model.fit(X, outcome)
    scorer = Scorer(outcome, grid, covariates, r_defects)
    run = _Run(model, X, order, scorer)

    draws = splits.draw(stream)
    apparent = scorer.score([run.predict(model, order, order)])
    no_information = None
    if splits.method == "Boot632plus":
        no_information = scorer.no_information(run.predict(model, order, order).survival)
    resampled = None
    if splits.is_bootstrap:
        resampled = run.bootstrap(draws, splits.draw_seeds(stream), stream)
    elif draws:
        resampled = np.mean([run.cross_validate(folds) for folds in draws], axis=0)
    estimate = _combine(splits.method, apparent, resampled, no_information)
    return PredictionError(splits.method, grid, apparent, resampled, no_information, estimate, r_defects)


@dataclass(frozen=True)
class _Run:
    """Splits count rows in pec's `order`. Everything else here counts them as the caller does."""

    model: SurvivalEstimator | None
    X: Any
    order: Ints
    scorer: Scorer

    def cross_validate(self, folds: Ints) -> Floats:
        """Held-out predictions are pooled and scored once."""
        return self._held_out([(self.order[folds != k], self.order[folds == k]) for k in range(folds.max() + 1)])

    def bootstrap(self, samples: list[Ints], seeds: list[int], stream: RRandom) -> Floats:
        total, n_scored = np.zeros(len(self.scorer.times)), 0
        for sample, seed in zip(samples, seeds, strict=True):
            stream.set_seed(seed)
            if len(left_out := np.delete(self.order, sample)):
                total += self._held_out([(self.order[sample], left_out)])
                n_scored += 1
            elif self.scorer.r_defects:
                total[:] = np.nan
        if not n_scored:
            raise ValueError("No bootstrap sample left a row out to be scored. Raise B, or lower M.")
        return total / n_scored

    def _held_out(self, splits: list[tuple[Ints, Ints]]) -> Floats:
        curve = self.scorer.score([self.predict(self._refit(train), train, test) for train, test in splits])
        if self.model is None and self.scorer.r_defects:
            # prodlim has no estimate after its last time, whereas pec carries a forest's curve forward.
            curve[self.scorer.times > min(self.scorer.outcome.time[train].max() for train, _ in splits)] = np.nan
        return curve

    def _refit(self, train: Ints) -> SurvivalEstimator | None:
        if self.model is None:
            return None
        try:
            return copy.copy(self.model).fit(self.X.iloc[train], self._outcome_of(train))
        except ValueError as error:
            raise ValueError(f"The model cannot be refitted to a resample of {len(train)} rows. {error}") from None

    def predict(self, fitted: SurvivalEstimator | None, train: Ints, test: Ints) -> Predicted:
        if fitted is not None:
            curves = fitted.predict_survival_function(self.X.iloc[test], return_array=True)
            return Predicted(test, StepFunction(fitted.unique_times_, curves, 1.0))
        time, event = self._outcome_of(train)
        distinct, rank = np.unique(time, return_inverse=True)  # survfit would merge near ties, and prodlim does not
        return Predicted(test, StepFunction(distinct, kaplan_meier(Outcome(rank.astype(float), event)).values, 1.0))

    def _outcome_of(self, rows: Ints) -> Outcome:
        return Outcome(self.scorer.outcome.time[rows], self.scorer.outcome.event[rows])


def _combine(method: str, apparent: Floats, resampled: Floats | None, no_information: Floats | None) -> Floats:
    if resampled is None:
        return apparent
    if no_information is None:
        return 0.368 * apparent + 0.632 * resampled if method == "Boot632" else resampled
    capped = np.minimum(resampled, no_information)
    overfit = np.divide(capped - apparent, no_information - apparent, np.zeros(len(capped)), where=capped > apparent)
    weight = 0.632 / (1 - 0.368 * overfit)
    return np.asarray((1 - weight) * apparent + weight * capped)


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
    if cens_model == "cox":
        return (
            _complete_table("X", X, outcome)
            if covariates is None
            else _complete_table("covariates", covariates, outcome)
        )
    if covariates is not None:
        raise ValueError("Marginal weights use no covariates. Pass cens_model='cox', or leave them out.")
    return None


def _complete_table(name: str, values: Any, outcome: Outcome) -> pd.DataFrame:
    values = as_pandas(values)
    if np.ndim(values) != 2:
        raise ValueError(f"{name} must be a data frame or a matrix, with one row for each row of y.")
    table = values if isinstance(values, pd.DataFrame) else pd.DataFrame(values)
    require_rows(name, len(table), outcome)
    _refuse_missing(name, table)
    return table


def _refuse_missing(name: str, values: Any) -> None:
    if np.asarray(pd.isna(values)).any():
        raise ValueError(f"{name} has missing values, which pec refuses. Drop those rows or fill them in.")
