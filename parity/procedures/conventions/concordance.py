"""The C-index of one set of risks, under any recipe."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from parity.procedures.conventions.metric import Blame, Metric, Modifier, Recipe, changed
from parity.procedures.conventions.pairs import ScoredPairs, blame_pairs, blame_weights
from pyimpl.metrics import CONCORDANCE_CONVENTIONS, ConcordanceConvention, concordance
from pyimpl.metrics.cindex import pair_table
from pyimpl.outcome import as_numbers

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
}
_MODIFIERS = {
    "train-weights": Modifier("train_weights", True, "G from the training rows"),
    "test-weights": Modifier("train_weights", False, "G from the scored rows"),
    "r-defects": Modifier("r_defects", True, "R's defect: weights on the wrong rows"),
    "complement": Modifier("complement", True, "1 - C", slip=True),
    "reversed": Modifier("reversed", True, "risk reversed", slip=True),
}
_FITTED_ON_TRAINING_ROWS = ("randomForestSRC-uno", "scikit-survival-ipcw")
_WEIGHT_SWITCHES = ("weight", "tau_included", "train_weights", "r_defects")


class ConcordanceMetric(Metric):
    name = "C-index"
    sources = _SOURCES
    modifiers = _MODIFIERS
    outer_switches = ("r_defects", "reversed", "complement")

    def __init__(
        self, y: Any, risk: ArrayLike, train: Any = None, tau: float | None = None, rows: ArrayLike | None = None
    ) -> None:
        super().__init__()
        self.y, self.risk, self.train, self.tau = y, as_numbers(risk, "risk"), train, tau
        concordance(y, self.risk, "uno", train=train, tau=tau)  # bad input is an error, not ten undefined figures
        self.rows = np.arange(1, len(self.risk) + 1) if rows is None else np.asarray(rows)
        if self.rows.shape != self.risk.shape:
            raise ValueError(f"rows must hold one number for each of the {len(self.risk)} risks.")
        self.conventions = {
            name: asdict(rules)
            | {"train_weights": train is not None and name in _FITTED_ON_TRAINING_ROWS}
            | dict.fromkeys(self.outer_switches, False)
            for name, rules in CONCORDANCE_CONVENTIONS.items()
        }

    def compute(self, recipe: Recipe) -> float:
        if recipe["complement"]:
            return 1 - self.value({**recipe, "complement": False})
        risk, rules, train = self._inputs(recipe)
        result = concordance(self.y, risk, rules, train=train, tau=self.tau, r_defects=recipe["r_defects"])
        if np.isnan(result.value):
            raise ValueError("No pair of rows is comparable" + ("." if self.tau is None else " within the horizon."))
        return result.value

    def choices(self, convention: str) -> Sequence[Sequence[str]]:
        recipe = self.conventions[convention]
        other_rows = "test-weights" if recipe["train_weights"] else "train-weights"
        return [
            [other_rows] if self.train is not None and recipe["weight"] != "none" else [],
            ["r-defects"] if recipe["weight"] == "gated" else [],
            ["complement"],
            ["reversed"],
        ]

    def blame(self, old: Recipe, new: Recipe) -> Blame:
        (switch,) = changed(old, new)
        if switch in ("reversed", "complement"):
            return Blame()
        before, after = self._pairs(old), self._pairs(new)
        return blame_weights(before, after) if switch in _WEIGHT_SWITCHES else blame_pairs(switch, before, after)

    def _inputs(self, recipe: Recipe) -> tuple[Any, ConcordanceConvention, Any]:
        if recipe["train_weights"] and self.train is None:
            raise ValueError("It needs the training rows: give --train.")
        rules = ConcordanceConvention(**{field.name: recipe[field.name] for field in fields(ConcordanceConvention)})
        return -self.risk if recipe["reversed"] else self.risk, rules, self.train if recipe["train_weights"] else None

    def _pairs(self, recipe: Recipe) -> ScoredPairs:
        risk, rules, train = self._inputs(recipe)
        table = pair_table(self.y, risk, rules, train, self.tau, recipe["r_defects"])
        return ScoredPairs(table, rules.tied_events_in_row_order, recipe["complement"], self.rows)
