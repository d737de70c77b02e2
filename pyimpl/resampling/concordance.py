"""The C-index of predicted curves through time, apparent or by the bootstrap, as `pec::cindex` estimates it.

Rules: docs/internals/pec.md, "Concordance" and "The C-index of models".
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyimpl.arrays import Floats, Ints
from pyimpl.checks import one_of
from pyimpl.metrics.censoring import censoring_kaplan_meier, inverse
from pyimpl.metrics.cindex import many_concordances
from pyimpl.metrics.conventions import CONCORDANCE_CONVENTIONS, ConcordanceConvention, resolve
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import Outcome, as_numbers, read_outcome
from pyimpl.random import RRandom
from pyimpl.resampling.models import Entries, FittedModel, refuse_missing
from pyimpl.resampling.refits import Refits, mean_of_samples
from pyimpl.resampling.splits import Splits


@dataclass(frozen=True, eq=False)
class ConcordanceCurve:
    """A model's C-index at each of some times. If there is only one time, `float` of this record is its estimate.

    Attributes
    ----------
    split_method : str
        "none", "BootCv" or "Boot632".
    times : ndarray of shape (n_times,)
        The evaluation times, in the order given.
    apparent : ndarray of shape (n_times,)
        The index of the model as it stands: pec's `AppCindex`. It is NaN where no pair is comparable.
    resampled : ndarray of shape (n_times,) or None
        The mean index on left-out rows: pec's `BootCvCindex`. It is None without resampling.
    estimate : ndarray of shape (n_times,)
        What the split method stands for: `apparent`, `resampled`, or their .632 combination.
    """

    split_method: str
    times: Floats
    apparent: Floats = field(repr=False)
    resampled: Floats | None = field(repr=False)
    estimate: Floats

    def __float__(self) -> float:
        if len(self.times) != 1:
            raise TypeError("This C-index has several times. Use .estimate.")
        return float(self.estimate[0])


def cindex(
    model: Any,
    X: Any,
    y: Any,
    split_method: str = "none",
    *,
    eval_times: ArrayLike | None = None,
    pred_times: ArrayLike | None = None,
    B: int | None = None,
    M: float | None = None,
    cens_model: str = "marginal",
    tied_predictions_in: bool = True,
    tied_outcome_in: bool = True,
    tied_match_in: bool = True,
    random_state: int | RRandom | None = None,
    r_defects: bool = False,
) -> Any:
    """Estimate how well predicted survival ranks the events up to each of some times, as `pec::cindex` does.

    Parameters
    ----------
    model : estimator, array, or a dictionary or list of them
        As for `prediction_error`, but not None. Without resampling it may also be the predicted survival itself, as
        an array or data frame with a row for each row of `y` and a column for each of `pred_times`.
    X : data frame, array or dictionary of them
        The predictors, with no missing values. A dictionary gives each model its own, by name. Curves need none.
    y : structured array of shape (n_rows,)
        The outcomes, as `survival_outcome` makes them. None may be missing.
    split_method : str, default "none"
        "none", "BootCv" or "Boot632". Letter case is ignored.
    eval_times : float or array-like, optional
        The events up to each of these times are used. The default is the time of the last event.
    pred_times : float or array-like, optional
        The time at which survival is predicted: one, or one for each of `eval_times`, which are the default.
    B : int, optional
        The number of bootstrap samples, by default 100.
    M : int, optional
        The number of rows in a sample. The default is all, drawn with replacement. Fewer are drawn without.
    cens_model : {"marginal", "none"}, default "marginal"
        Whether pairs are weighted by the Kaplan-Meier curve of censoring of all rows, or not at all.
    tied_predictions_in : bool, default True
        Whether pairs with equal predictions count, with a credit of 1/2.
    tied_outcome_in : bool, default True
        Whether two events at the same time count as a pair.
    tied_match_in : bool, default True
        Whether two events at the same time count, with a credit of 1, when their predictions are equal too.
    random_state : int or RRandom, optional
        The seed or stream for the samples and the fits. The default is that of the first model that has one.
    r_defects : bool, default False
        Whether to give R's figure where R is wrong.

    Returns
    -------
    ConcordanceCurve, or a dictionary or list of them
        One for each model.
    """
    outcome, entries = read_outcome(y), Entries(model, X)
    refuse_missing("y", outcome.time)
    one_of("cens_model", cens_model, ("marginal", "none"))
    splits = Splits.named(split_method, len(outcome.time), B, M)
    if splits.method not in ("none", "BootCv", "Boot632"):
        raise ValueError(f"pec has no C-index by {split_method!r}. Use 'none', 'BootCv' or 'Boot632'.")
    if not outcome.event.any():
        raise ValueError("A C-index needs at least one event, and y has none.")
    times = _times("eval_times", outcome.time[outcome.event].max() if eval_times is None else eval_times)
    if len(at := times if pred_times is None else _times("pred_times", pred_times)) not in (1, len(times)):
        raise ValueError(f"pred_times must be one time, or one for each of the {len(times)} eval_times.")
    ties = {
        "tied_predictions_in": tied_predictions_in,
        "tied_outcome_in": tied_outcome_in,
        "tied_match_in": tied_match_in,
    }
    pairs = _Pairs(outcome, times, resolve("pec", CONCORDANCE_CONVENTIONS, ties), cens_model == "marginal", r_defects)

    given = {
        name: _read_curves(each, outcome, at, splits) for name, each in entries.models.items() if hasattr(each, "shape")
    }
    stream, names = entries.stream(random_state), [name for name in entries.models if name not in given]
    models = [FittedModel.of(entries.models[name], entries.X[name], outcome, stream, r_defects) for name in names]
    refits = Refits(models, outcome, splits, stream)
    apparent = {name: pairs.index(refits.order, curves[refits.order]) for name, curves in given.items()}
    apparent |= {
        name: pairs.index(rows, curves(at)) for name, (rows, curves) in zip(names, refits.apparent(), strict=True)
    }
    if not splits.is_bootstrap:
        return entries.like_given(
            [ConcordanceCurve("none", times, apparent[name], None, apparent[name]) for name in entries.models]
        )
    scores = (np.array([pairs.index(rows, curves(at)) for rows, curves in each]) for each in refits.bootstrap())
    results = []
    for own, resampled in zip(apparent.values(), mean_of_samples(scores, splits.B, r_defects), strict=True):
        results.append(ConcordanceCurve(splits.method, times, own, resampled, splits.combined(own, resampled, None)))
    return entries.like_given(results)


def _times(name: str, given: ArrayLike) -> Floats:
    times = np.array(as_numbers(given, name), ndmin=1)
    if times.ndim != 1 or not len(times) or not np.all(np.isfinite(times) & (times >= 0)):
        raise ValueError(f"{name} must be one or more finite times of 0 or more.")
    return times


def _read_curves(given: Any, outcome: Outcome, times: Floats, splits: Splits) -> Floats:
    if splits.is_bootstrap:
        raise ValueError("Curves cannot be refitted to a resample. Pass the estimator, or use split_method='none'.")
    curves = as_numbers(given, "The predicted survival")
    curves = curves[:, np.newaxis] if curves.ndim == 1 else curves
    if curves.shape != (len(outcome.time), len(times)):
        raise ValueError(
            f"The predicted survival has shape {curves.shape}, but needs one row for each of the {len(outcome.time)} "
            f"rows of y and one column for each of the {len(times)} times."
        )
    return curves


class _Pairs:
    def __init__(self, outcome: Outcome, times: Floats, rules: ConcordanceConvention, weighted: bool, r_defects: bool):
        self._outcome, self._times, self._rules, self._r_defects = outcome, times, rules, r_defects
        table = risk_table(outcome)
        self._slot, self._g = table.slot, censoring_kaplan_meier(table).y if weighted else np.ones(len(table.times))

    def index(self, rows: Ints, survival: Floats) -> Floats:
        """`rows` are in pec's order."""
        slot, own_slot = self._slot[rows], pd.factorize(self._slot[rows])[0]
        # pec numbers the times among the rows that are scored, and looks that number up among the times of all rows.
        weight = inverse(np.append(1, self._g)[slot] * self._g[own_slot if self._r_defects else slot])
        time, event = self._outcome.time[rows], self._outcome.event[rows]

        def sums(risk: Floats, until: float) -> Floats:
            if not (known := ~np.isnan(risk)).any():
                return np.zeros(2)
            counted = (weight * (time <= until))[known]
            return many_concordances(
                own_slot[known], event[known], counted, risk[np.newaxis, known], self._rules
            ).ravel()

        values = []
        for risk, until in zip(-np.broadcast_to(survival, (len(rows), len(self._times))).T, self._times, strict=True):
            credit, total = sums(risk, until)
            if self._r_defects and np.isnan(risk).any():  # pec counts such a row's pairs, and gives them no credit
                unlike_any = np.nan_to_num(np.abs(risk)).max() + 1 + np.arange(len(risk))
                total = sums(np.where(np.isnan(risk), unlike_any, risk), until)[1]
            values.append(credit / total if total else np.nan)
        return np.array(values)
