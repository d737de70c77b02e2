"""A row of a baseline table: counts in two groups, with their percentages and p-value."""

from collections.abc import Callable
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from scipy import stats

from parity.audit.arithmetic import Percentage
from parity.audit.claim import ClaimWithoutData, Count, Judgement, Rate
from parity.ground.printed import Printed

_TESTS: dict[str, Callable[[Any], Any]] = {
    "chi-squared": lambda table: stats.chi2_contingency(table, correction=False),
    "yates": stats.chi2_contingency,
    "fisher": stats.fisher_exact,
}


class TwoGroups(ClaimWithoutData):
    """Unless the `test` is named, any of the usual ones will do."""

    inputs = ("counts", "totals")

    counts: list[Count] = Field(min_length=2, max_length=2)
    totals: list[Count] = Field(min_length=2, max_length=2)
    percentages: list[Rate] | None = Field(None, min_length=2, max_length=2)
    p_value: Rate | None = None
    test: Literal["chi-squared", "yates", "fisher"] | None = None

    @model_validator(mode="after")
    def _claims_something(self) -> Self:
        if not (self.percentages or self.p_value):
            raise ValueError("There is nothing to check. Give percentages, p_value or both.")
        if not all(self.totals):
            raise ValueError("totals must be above 0.")
        return self

    def judge(self) -> Judgement:
        table = np.array([self.counts, np.subtract(self.totals, self.counts)])
        if table.min() < 0:
            return Judgement.on_consistency(False, [f"Of the counts {self.counts}, one is above its total."])
        parts = [
            Percentage.model_construct(kind="", count=count, total=total, value=value).judge()
            for count, total, value in zip(self.counts, self.totals, self.percentages or (), strict=False)
        ]
        return Judgement.together(parts + ([self._on_p_value(table, self.p_value)] if self.p_value else []))

    def _on_p_value(self, table: Any, stated: Printed) -> Judgement:
        # With an empty row the groups do not differ, and chi-squared would divide by 0.
        p_values = {
            name: float(_TESTS[name](table).pvalue) if table.any(axis=1).all() else 1.0
            for name in ([self.test] if self.test else _TESTS)
        }
        fitting = [name for name, p_value in p_values.items() if stated.admits(p_value)]
        found = ", ".join(f"{name} {p_value:.3g}" for name, p_value in p_values.items())
        line = f"p by {found}. Stated: {stated}, which fits {', '.join(fitting) or 'none'}."
        return Judgement.on_consistency(bool(fitting), [line])
