"""The C-index of one set of risks or curves, under any recipe."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from functools import cache, lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from parity.procedures.conventions.metric import (
    Blame,
    Change,
    Metric,
    Modifier,
    Recipe,
    changed,
    numbered_rows,
    some_rows,
)
from parity.procedures.conventions.pairs import ScoredPairs, blame_switch
from parity.procedures.conventions.rankings import HAZARD, OWN_TIME, SUMMARIES, Rankings
from parity.reading.names import counted
from pyimpl.arrays import Bools, Floats
from pyimpl.metrics import CONCORDANCE_CONVENTIONS, ConcordanceConvention
from pyimpl.metrics.cindex import Scoring, scoring_of
from pyimpl.metrics.comparable import Pairs, ScoredRows
from pyimpl.outcome import as_numbers, read_outcome

_SOURCES = {
    "harrell": "survival::concordance",
    "uno": 'survival::concordance, timewt = "n/G2"',
    "randomForestSRC": "what get.cindex subtracts from 1",
    "randomForestSRC-uno": "what rfsrc's err.rate subtracts from 1",
    "pec": "pec::cindex, marginal weights",
    "yosefian2015": "Yosefian et al. (2015), tied deaths left out",
    "yosefian2015-tied-deaths": "Yosefian et al. (2015), tied deaths scored",
    "scikit-survival": "concordance_index_censored",
    "scikit-survival-ipcw": "concordance_index_ipcw",
    "lifelines": "lifelines' concordance_index",
    "Hmisc": "Hmisc::rcorr.cens",
    "survcomp": "survcomp::concordance.index",
    "survAUC": "survAUC::UnoC",
    "ranger": "what ranger's prediction.error subtracts from 1",
    "pycox": "pycox's concordance_td",
    "pycox-antolini": "pycox's concordance_td, method antolini",
}
_MODIFIERS = {
    "train-weights": Modifier("train_weights", True, "G from the training rows"),
    "test-weights": Modifier("train_weights", False, "G from the scored rows"),
    "outx": Modifier("tied_predictions_in", False, "outx = TRUE, which leaves out pairs with equal risks"),
    "no-outx": Modifier("tied_predictions_in", True, "outx = FALSE, which counts pairs with equal risks"),
    "r-defects": Modifier("r_defects", True, "with R's defect"),
    "pooled": Modifier("strata", False, "without the strata", slip=True),
    "unweighted": Modifier("weights", False, "without the case weights", slip=True),
    "complement": Modifier("complement", True, "1 - C", slip=True),
    "reversed": Modifier("reversed", True, "risk reversed", slip=True),
}
_FITTED_ON_TRAINING_ROWS = ("randomForestSRC-uno", "scikit-survival-ipcw", "survAUC")
_OUTX = {"Hmisc": ["outx"], "survcomp": ["no-outx"]}
_BY_SURVIVAL = ("harrell", "uno")
_AT_ONE_TIME = ("harrell", "uno", "pec", "scikit-survival-ipcw")
_MOST_STRATA = 60

# What each part of the work depends on, so that a search repeats none of it.
_INPUTS = ("column", "ranking", "strata", "weights", "reversed")
_PAIRING = ("time_ties", "risk_tolerance", "group_risks_when_large", "tied_events_in_row_order")
_WEIGHING = ("time_ties", "weight", "censoring", "tau_included", "defect_of")
_SCORING = (*(each.name for each in fields(ConcordanceConvention) if each.name.startswith("tied_")), "defect_of")
_inputs, _pairing, _weighing, _scoring = (itemgetter(*each) for each in (_INPUTS, _PAIRING, _WEIGHING, _SCORING))


class _Weighing(NamedTuple):
    switches: tuple[Any, ...]
    from_train: bool
    tau: float | None
    r_defects: bool


class ConcordanceMetric(Metric):
    """With `times`, `risk` holds survival curves, and `at` ranks them all by one time.

    A recipe's `strata` and `weights` are True for those given, or the name of one of the `others`.
    """

    name = "C-index"
    modifiers = _MODIFIERS
    outer_switches = ("r_defects", "column", "reversed", "complement")

    def __init__(
        self,
        y: Any,
        risk: ArrayLike,
        train: Any = None,
        tau: float | None = None,
        rows: ArrayLike | None = None,
        *,
        strata: Any = None,
        weights: Any = None,
        times: ArrayLike | None = None,
        at: float | None = None,
        others: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self.y, self.risk, self.train, self.others = read_outcome(y), as_numbers(risk, "risk"), train, others or {}
        self.given, self.rows = {"strata": strata, "weights": weights}, numbered_rows(rows, len(self.y.time))
        self.curves = None if times is None else Rankings(y, risk, times)
        if at is not None and not (self.curves and at in self.curves.times):
            raise ValueError(f"There are no curves with predictions at time {at:g}. Choose one of their times.")
        self.conventions = {
            name: asdict(rules)
            | {"train_weights": train is not None and name in _FITTED_ON_TRAINING_ROWS}
            | {"strata": strata is not None, "weights": weights is not None}
            | self._ranking(name, at, tau)
            | dict.fromkeys(self.outer_switches, False)
            for name, rules in CONCORDANCE_CONVENTIONS.items()
        }
        self.sources = {
            name: f"{source}; {self.curves.meaning(self.conventions[name]['ranking'])}" if self.curves else source
            for name, source in _SOURCES.items()
        }
        self._rows, self._pairs = lru_cache(16)(self._read), lru_cache(16)(self._pair_up)
        self._weights, self._cells = lru_cache(32)(self._weigh), cache(self._add_up)
        # Bad input is an error, not a list of undefined figures.
        checked = {**self.conventions["uno"], "train_weights": train is not None}
        self._weights(_inputs(checked), self._weighing(checked))

    def _ranking(self, convention: str, at: float | None, tau: float | None) -> dict[str, Any]:
        if not self.curves:
            return {"ranking": "", "tau": tau}
        if convention != "pec":
            return {"ranking": (OWN_TIME if "pycox" in convention else HAZARD) if at is None else at, "tau": tau}
        # pec::cindex reads the curves at the time up to which it scores, which is by default the last event's.
        tau = at if tau is None else tau
        last = float(np.nanmax(self.y.time[self.y.event], initial=0)) if tau is None else tau
        return {"ranking": self.curves.latest(last) if at is None else at, "tau": tau}

    def compute(self, recipe: Recipe) -> float:
        cells = self._cells(_inputs(recipe), _pairing(recipe), self._weighing(recipe))
        share, credit = _scored(_scoring(recipe), recipe["r_defects"])
        if not (possible := float(np.vdot(cells, share))):
            raise ValueError(
                "No pair of rows is comparable" + ("." if recipe["tau"] is None else " within the horizon.")
            )
        c_index = float(np.vdot(cells, share * credit)) / possible
        return 1 - c_index if recipe["complement"] else c_index

    def choices(self, convention: str) -> Sequence[Sequence[str]]:
        recipe = self.conventions[convention]
        other_rows = "test-weights" if recipe["train_weights"] else "train-weights"
        return [
            [other_rows] if self.train is not None and recipe["weight"] != "none" else [],
            _OUTX.get(convention, []),
            ["r-defects"] if recipe["weight"] == "gated" or recipe["defect_of"] != "none" else [],
            ["pooled"] * recipe["strata"],
            ["unweighted"] * recipe["weights"],
            ["complement"],
            ["reversed"],
        ]

    def options(self) -> Mapping[str, Sequence[Any]]:
        found = self.options_of(ConcordanceConvention) | {"train_weights": [False, True] * (self.train is not None)}
        # Those that cannot matter to these rows would only lengthen the search.
        plain = self.conventions["lifelines"]
        rows = self._rows(_inputs(plain), False)
        times, steps = rows.risk_sets("exact").table, np.diff(np.unique(rows.risks[0]))
        is_idle = {
            "time_ties": len(times.times) == len(rows.risk_sets("survival").table.times),
            "risk_tolerance": not (steps <= max(found["risk_tolerance"])).any(),
            "group_risks_when_large": not (steps <= max(found["risk_tolerance"])).any(),
            "tau_included": plain["tau"] is None and not self.curves,
            "defect_of": True,
        }
        return {switch: values for switch, values in found.items() if not is_idle.get(switch)}

    def other_inputs(self) -> Sequence[Change]:
        return [*self._other_rankings(), *self._other_columns()]

    def _other_rankings(self) -> Iterator[Change]:
        if not self.curves:
            return
        for name, meaning in SUMMARIES.items():
            yield Change(f"ranking={name}", {"ranking": name}, meaning, _BY_SURVIVAL if name == OWN_TIME else ())
        for time in self.affordable(self.curves.times.tolist(), len(self.rows), "times of the curves"):
            label, meaning = f"ranking={time:.15g}", self.curves.meaning(time)
            yield Change(label, {"ranking": time}, meaning, _AT_ONE_TIME)
            yield Change(f"up-to={time:.15g}", {"ranking": time, "tau": time}, f"{meaning}, up to then", _AT_ONE_TIME)

    def _other_columns(self) -> Iterator[Change]:
        for name in self.affordable(list(self.others), len(self.rows), "other columns"):
            column = pd.Series(self.others[name])
            if (n_values := column.nunique()) < 2:
                continue
            if is_number := pd.api.types.is_numeric_dtype(column):
                yield Change(f"column={name}", {"column": name}, f"with the column {name} as the risk")
            if n_values <= _MOST_STRATA:
                yield Change(f"strata={name}", {"strata": name}, f"within the strata of {name}", _BY_SURVIVAL)
            if is_number and column.min() >= 0:
                yield Change(f"weights={name}", {"weights": name}, f"with {name} as case weights", _BY_SURVIVAL)

    def blame(self, old: Recipe, new: Recipe) -> Blame:
        (switch,) = changed(old, new)
        if switch in (*_INPUTS, "complement") or old["ranking"] == OWN_TIME:
            return Blame()
        return blame_switch(switch, self._scored_pairs(old), self._scored_pairs(new))

    def left_out(self, recipe: Recipe) -> str:
        if not (is_lost := self._weights(_inputs(recipe), self._weighing(recipe))[1]).any():
            return ""
        scored = self._scored_pairs(recipe)
        n_pairs = scored.n_pairs_by_row(once=True) * is_lost
        if not n_pairs.any():
            return ""
        return f"{counted(round(n_pairs.sum()), 'pair')}, with the event in {some_rows(scored.numbers[n_pairs > 0])}"

    def _weighing(self, recipe: Recipe) -> _Weighing:
        if recipe["train_weights"] and self.train is None:
            raise ValueError("It needs the training rows: give --train.")
        return _Weighing(_weighing(recipe), recipe["train_weights"], recipe["tau"], recipe["r_defects"])

    def _read(self, inputs: tuple[Any, ...], from_train: bool) -> ScoredRows:
        column, ranking, strata, weights, is_reversed = inputs
        risk, times = self.risk, None
        if column:
            risk = as_numbers(self.others[column], column)
        elif self.curves:
            risk, times = self.curves.risks(ranking), self.curves.times if ranking == OWN_TIME else None
        strata, weights = (
            self.given[role] if choice is True else self.others[choice] if choice else None
            for role, choice in (("strata", strata), ("weights", weights))
        )
        return ScoredRows(
            self.y, -risk if is_reversed else risk, strata, weights, times, self.train if from_train else None
        )

    def _pair_up(self, inputs: tuple[Any, ...], pairing: tuple[Any, ...]) -> Pairs:
        return self._rows(inputs, False).pairs(_rules(_PAIRING, pairing))

    def _weigh(self, inputs: tuple[Any, ...], how: _Weighing) -> tuple[Floats, Bools]:
        return self._rows(inputs, how.from_train).event_weights(_rules(_WEIGHING, how.switches), how.tau, how.r_defects)

    def _add_up(self, inputs: tuple[Any, ...], pairing: tuple[Any, ...], how: _Weighing) -> Floats:
        pairs = self._pairs(inputs, pairing)
        return pairs.totals(self._weights(inputs, how)[0])

    def _scored_pairs(self, recipe: Recipe) -> ScoredPairs:
        inputs = _inputs(recipe)
        pairs, weights = self._pairs(inputs, _pairing(recipe)), self._weights(inputs, self._weighing(recipe))[0]
        share, credit = _scored(_scoring(recipe), recipe["r_defects"])
        numbers = self.rows[self._rows(inputs, False).used]
        return ScoredPairs(pairs, weights, share, 1 - credit if recipe["complement"] else credit, numbers)


def _rules(switches: Sequence[str], values: Sequence[Any]) -> ConcordanceConvention:
    return ConcordanceConvention(**dict(zip(switches, values, strict=True)))


@cache
def _scored(values: tuple[Any, ...], r_defects: bool) -> Scoring:
    return scoring_of(_rules(_SCORING, values), r_defects)
