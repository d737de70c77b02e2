"""Partial dependence: what the forest predicts when a predictor is set to one value in every training row.

Rules: docs/internals/forest-analyses.md, "Partial dependence".
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from pyimpl.arrays import Floats, Indices
from pyimpl.checks import one_of, refuse_long_range, require_room
from pyimpl.forest.analyses.families import Fit
from pyimpl.forest.ensemble import Ensemble
from pyimpl.forest.model import Forest
from pyimpl.forest.route import Imputed
from pyimpl.labels import match_labels
from pyimpl.outcome import as_numbers

_CELLS_AT_ONCE = 2**24


@dataclass(frozen=True)
class Quantity:
    """What is predicted: R's `predicted` if there are no `times`, and otherwise a curve."""

    fit: Fit
    kind: str
    times: Floats | None
    out_of_bag: bool

    @classmethod
    def read(cls, fit: Fit, kind: str | None, times: Any, out_of_bag: bool) -> Self:
        one_of("oob", out_of_bag, (True, False))
        if out_of_bag:
            fit.model._require_sampling("oob=True")
        kinds = list(fit.TYPES)
        kind = kinds[min(times is not None, len(kinds) - 1)] if kind is None else kind
        one_of("type", kind, kinds)
        if kind == kinds[0]:
            if times is not None:
                raise ValueError(f"The type {kind!r} is not a curve over time. Leave out the times.")
            return cls(fit, kind, None, out_of_bag)
        times = fit.model.unique_times_ if times is None else np.atleast_1d(as_numbers(times, "times"))
        if times.ndim != 1 or not len(times) or np.isnan(times).any():
            raise ValueError("times must be a list of one or more numbers, with none missing.")
        return cls(fit, kind, times, out_of_bag)

    def by_row(self, variable: int, values: Floats, fixed: Mapping[int, float]) -> Iterator[Floats]:
        """For each value, rows used x times x causes or levels. Factors' values are positions among their levels."""
        model = self.fit.model
        for ensemble in _altered(model._forest, model._on_training_rows(self.out_of_bag), variable, values, fixed):
            if self.times is None:
                found = ensemble.mean()[self.fit.rows, np.newaxis]
            else:
                found = self.fit.curves(ensemble, self.kind, self.times)[self.fit.rows]
            if model.r_defects and self.fit.NAME != "class":
                found[np.isnan(found)] = 0  # R's value for a row that was never out of bag
            if model.r_defects and self.times is not None:
                found[:, self.times < model.unique_times_[0]] = np.nan
            yield found


def partial(
    quantity: Quantity, name: Any, values: Any, fixed: Mapping[Any, Any] | None, target: Any, granule: bool
) -> Floats:
    one_of("granule", granule, (True, False))
    fit, forest = quantity.fit, quantity.fit.model._forest
    variable, numbers = _setting(forest, name, values)
    if not isinstance(fixed := {} if fixed is None else fixed, Mapping) or any(map(np.ndim, fixed.values())):
        raise ValueError("fixed must be a dict with one value for each further predictor, such as {'karno': 60}.")
    others = {j: float(value[0]) for j, value in (_setting(forest, *each) for each in fixed.items())}
    if variable in others:
        raise ValueError(f"{name!r} cannot both vary and be fixed. Take it out of fixed.")
    columns = _columns(fit, target)
    if granule:
        width = forest.trees.values.shape[1] * (1 if quantity.times is None else len(quantity.times))
        require_room(forest.n_input_rows, len(numbers) * width, "Ask for fewer values or times, or for their means.")
    each_value = (each[..., columns] for each in quantity.by_row(variable, numbers, others))
    each_value = (each[:, 0] if quantity.times is None else each for each in each_value)
    if not granule:
        return np.array([mean_of_known(each) for each in each_value])
    used = np.stack(list(each_value), axis=1)
    result = np.full((forest.n_input_rows, *used.shape[1:]), np.nan)
    result[fit.rows] = used
    return result


def mean_of_known(values: Floats) -> Floats:
    """Over the first axis."""
    n_known = np.sum(~np.isnan(values), axis=0)
    # With the rows last, numpy adds them in pairs, which loses fewer digits.
    return np.asarray(np.nansum(np.moveaxis(values, 0, -1).copy(), axis=-1) / np.where(n_known, n_known, np.nan))


def _columns(fit: Fit, target: Any) -> Any:
    """An index into the causes or levels."""
    if target is None:
        return fit.model._level_of_class if fit.NAME == "class" else slice(None) if fit.targets else 0
    position = fit.position_of(target)
    if fit.NAME == "surv-CR" and fit.model.r_defects:
        # R looks the cause up in order of first appearance, although its columns are ascending.
        return [each for each in pd.unique(fit.strata(imputed=False)) if each > 0].index(fit.targets[position])
    return position


def _setting(forest: Forest, name: Any, values: Any) -> tuple[int, Floats]:
    known = [each.name for each in forest.coding.predictors]
    if not pd.api.types.is_hashable(name) or name not in known:
        raise ValueError(f"{name!r} is not a predictor of the forest. Name one, such as {known[0]!r}.")
    refuse_long_range("values", values)
    if np.ndim(values) > 1 or not np.size(values) or np.any(pd.isna(values)):
        raise ValueError(f"Give {name!r} a list of one or more values, with none missing.")
    values, levels = list(values) if np.ndim(values) else [values], forest.coding.predictors[known.index(name)].levels
    if levels is None:
        return known.index(name), as_numbers(values, f"The values of {name!r}")
    if ((positions := match_labels(values, levels)) < 0).any():
        raise ValueError(f"{name!r} has no level {values[positions.argmin()]!r}. Use labels, such as {levels[0]!r}.")
    return known.index(name), positions.astype(np.float64)


def _altered(
    forest: Forest, ensemble: Ensemble, variable: int, values: Floats, fixed: Mapping[int, float]
) -> Iterator[Ensemble]:
    """The ensemble on the training rows as each value leaves them. They all share one array."""
    variables = np.array([variable, *fixed])
    settings = np.array([values, *(np.full(len(values), each) for each in fixed.values())])
    new_codes, codes = forest.coding.of_only(variables).encode(settings), ensemble.codes.copy()
    n_incomplete = max(1, len(ensemble.imputed.rows)) if ensemble.imputed else 1
    at_once = max(1, _CELLS_AT_ONCE // (n_incomplete * max(len(codes), len(forest.trees.members))))
    for first in range(0, len(values), at_once):
        some = new_codes[:, first : first + at_once]
        for own, imputed in zip(some.T, _incomplete_rows(forest, ensemble, variables, some), strict=True):
            codes[variables] = own[:, np.newaxis]
            yield replace(ensemble, codes=codes, imputed=imputed)


def _incomplete_rows(forest: Forest, ensemble: Ensemble, variables: Any, new_codes: Indices) -> list[Imputed | None]:
    """Where they end under each setting. In each tree, a missing value is the summary of its leaf in the fit."""
    n_settings = new_codes.shape[1]
    if not (imputed := ensemble.imputed) or not len(imputed.rows):
        return [None] * n_settings
    leaves = np.empty((n_settings, *imputed.leaves.shape), imputed.leaves.dtype)
    for tree, codes in forest.imputer.codes_by_tree(range(len(forest.trees.members))):
        copies = np.ascontiguousarray(np.tile(codes[:, imputed.rows], n_settings))
        copies[variables] = new_codes.repeat(len(imputed.rows), axis=1)
        in_tree = replace(ensemble, codes=copies, out_of_bag=False, imputed=None)
        (routes,) = in_tree.routes(range(copies.shape[1]), range(tree, tree + 1))
        leaves[:, tree] = routes.reached.reshape(n_settings, -1)
    return [Imputed(imputed.rows, each) for each in leaves]
