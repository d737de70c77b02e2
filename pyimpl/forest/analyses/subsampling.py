"""R's `subsample` and `extract.subsample`: how much importance varies, from forests on small parts of the rows.

Rules: docs/internals/forest-analyses.md, "Subsampling".
"""

import math
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from pyimpl.arrays import Floats, Ints
from pyimpl.checks import DataWarning, one_of, real_number, require_room, whole_number
from pyimpl.forest.analyses.families import Fit, changed, require_current_release
from pyimpl.forest.base import seed_of_call
from pyimpl.forest.permutation import KINDS
from pyimpl.labels import match_labels
from pyimpl.metrics.probabilities import likeliest

_ROWS_AT_FULL_RATIO = 1000
_MOST_SUBSAMPLES = 10**5


@dataclass(frozen=True, eq=False)
class ImportanceIntervals:
    """Three kinds of confidence interval for each predictor's importance.

    Each table has a row for each predictor, with the limits `lower` and `upper`, the `estimate`, a one-sided `p_value`
    for an importance above 0, and whether the interval is wholly above 0, as `significant`.

    Attributes
    ----------
    normal : DataFrame
        From the spread of the subsamples about their mean. It is R's `var.sel.Z`, with `se.Z` as `standard_error`.
    jackknife : DataFrame
        From their spread about the forest's importance. It is R's `var.jk.sel.Z`, with `se.jk.Z` as `standard_error`.
    nonparametric : DataFrame
        From their quantiles. It is R's `var.sel`, whose estimate is corrected by their median.
    """

    normal: pd.DataFrame
    jackknife: pd.DataFrame
    nonparametric: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Subsample:
    """A forest's importance, and that of forests on subsamples of its rows.

    Attributes
    ----------
    importance : DataFrame
        The forest's own, with a row for each predictor. It has one column, or one for each cause, or "all" and then
        one for each class.
    replicates : ndarray of shape (B, n_predictors, n_columns)
        The same from each subsample.
    subratio : float
        The share of the rows in a subsample.
    """

    importance: pd.DataFrame
    replicates: Floats = field(repr=False)
    subratio: float
    _scale: float = field(repr=False)
    _r_defects: bool = field(repr=False)

    def intervals(self, alpha: float = 0.05, target: Any = None, standardize: bool = True) -> ImportanceIntervals:
        """Give confidence intervals for the importance, as R's `extract.subsample` does.

        Parameters
        ----------
        alpha : float, default=0.05
            One minus the level of confidence.
        target : optional
            The code of a cause or the label of a class. The default is the first column of `importance`.
        standardize : bool, default=True
            Whether a regression forest's importance is divided by the variance of the outcome.

        Returns
        -------
        ImportanceIntervals
            The normal, jackknife and nonparametric intervals.
        """
        alpha, ratio = _share("alpha", alpha), self.subratio
        one_of("standardize", standardize, (True, False))
        if np.ndim(target) or (column := 0 if target is None else match_labels([target], self.importance)[0]) < 0:
            raise ValueError(f"target must be one of {self.importance.columns.tolist()}, not {target!r}.")
        scale = self._scale if standardize else 1.0
        estimate = self.importance.iloc[:, column] / scale
        found = pd.DataFrame(self.replicates[:, :, column] / scale, columns=estimate.index)
        gaps = found - estimate
        low, middle, high = (estimate - ratio**0.5 * gaps.quantile(each) for each in (1 - alpha / 2, 0.5, alpha / 2))
        share_above = (found > estimate / ratio**0.5).where(gaps.notna()).astype(float).mean()
        # The delete-d jackknife weighs the rows kept against those deleted, and R against all the rows.
        jackknife = (gaps**2).mean() * ratio / (1 if self._r_defects else 1 - ratio)
        return ImportanceIntervals(
            _normal(estimate, ratio**0.5 * found.std(), alpha),
            _normal(estimate, jackknife**0.5, alpha),
            _table(low, middle, high, share_above),
        )


def _share(name: str, value: Any) -> float:
    if real_number(name, value, 0, 1) in (0, 1):
        raise ValueError(f"{name} must lie strictly between 0 and 1.")
    return float(value)


def _table(lower: Any, estimate: Any, upper: Any, p_value: Any) -> pd.DataFrame:
    columns = {"lower": lower, "estimate": estimate, "upper": upper, "p_value": p_value, "significant": lower > 0}
    return pd.DataFrame(columns)


def _normal(estimate: Any, error: Any, alpha: float) -> pd.DataFrame:
    margin = ndtri(1 - alpha / 2) * error
    return _table(estimate - margin, estimate, estimate + margin, ndtr(-estimate / error)).assign(standard_error=error)


def subsample(fit: Fit, B: int, block_size: int, importance: Any, subratio: Any, stratify: bool) -> Subsample:
    model, n = fit.model, len(fit.rows)
    require_current_release(model, "subsample")
    if model.bootstrap != "by.root" or len(model._forest.imputer.sampling.weights.items):
        raise ValueError("subsample needs a forest that drew its rows with equal chances, by bootstrap='by.root'.")
    B = whole_number("B", B, 1, _MOST_SUBSAMPLES)
    one_of("importance", importance, (True, *KINDS))
    one_of("stratify", stratify, (True, False))
    require_room(B * len(model._error_names()), model.n_features_in_, "Lower B.")
    usual = math.exp(-1) * math.sqrt(_ROWS_AT_FULL_RATIO) / math.sqrt(n) if n >= _ROWS_AT_FULL_RATIO else math.exp(-1)
    ratio, stream = usual if subratio is None else _share("subratio", subratio), model._later_stream()
    if kind := model._importance_kind:
        own, block_size = model._importances, model.block_size
    else:
        kind, block_size = model._kind_of(importance), whole_number("block_size", block_size, 1)
        own = model._importance(kind, seed_of_call(None, stream), None, block_size)
        for out_of_bag in (False, True) if fit.NAME == "class" else ():  # R's vimp labels the rows, as a fit does
            likeliest(model._on_training_rows(out_of_bag).mean(), stream)

    X, y, strata = fit.X, fit.y(imputed=True), fit.strata(imputed=True) * bool(stratify)
    groups = [np.flatnonzero(strata == each) for each in np.unique(strata[strata >= 0])]
    forest = changed(model, **_settings(fit), importance=kind, block_size=block_size, random_state=stream)
    replicates = np.empty((B, *own.shape))
    for replicate in replicates:
        rows = np.concatenate([stream.sample(each, int(len(each) * ratio)) for each in groups])
        try:
            with warnings.catch_warnings(action="ignore", category=DataWarning):  # the first fit has given them
                forest.sampsize = _sampsize(fit, X, rows)
                found = forest.fit(X.iloc[rows], y[rows])._importances
            if found.shape[1] != own.shape[1]:
                raise ValueError("It lacks one of the causes.")
        except ValueError as error:
            raise ValueError(f"A subsample of {len(rows)} rows cannot be used. {error} Or raise subratio.") from None
        replicate[:] = found.reindex(own.index)
    return Subsample(own.copy(), replicates, ratio, fit.scale(y), bool(model.r_defects))


def _settings(fit: Fit) -> dict[str, Any]:
    """Where the subsamples' forests are not as the user's. R does not impute in them."""
    model = fit.model
    settings = {"seed": None, "case_wt": None, "na_action": "omit", "nodedepth": model.nodedepth or None}
    if fit.N_OUTCOME_COLUMNS == 2:
        grid = model.unique_times_
        settings["ntime"] = grid if len(grid) > 1 else math.ceil(grid[0])  # R takes a lone time for a count
    if fit.NAME == "surv-CR":
        settings["cause"] = model._family.cause_weights
    return settings


def _sampsize(fit: Fit, X: pd.DataFrame, rows: Ints) -> int | None:
    """A given `sampsize` becomes the same share of the complete rows, which R keeps to 15 digits."""
    if fit.model.sampsize is None:
        return None
    has_outcome = ~np.isnan(fit.outcome(imputed=True)[:, rows]).any(axis=0)
    n_complete = len(X.iloc[rows].dropna(axis="columns", how="all")[has_outcome].dropna())
    return max(1, round(n_complete * float(f"{fit.model.sampsize / len(X):.15g}")))
