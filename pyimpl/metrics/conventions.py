"""Each package's way of computing a metric, as a named set of switches."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, TypeVar, get_args, get_origin

from pyimpl.checks import one_of


@dataclass(frozen=True)
class _Switches:
    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if get_origin(field.type) is Literal:
                one_of(field.name, value, get_args(field.type))
            elif field.type is bool:
                one_of(field.name, value, (True, False))
            elif not 0 <= value <= 1:
                raise ValueError(f"{field.name} must lie between 0 and 1, not {value!r}.")


@dataclass(frozen=True)
class ConcordanceConvention(_Switches):
    """The defaults are Harrell's C on exact values. docs/metrics.md describes each switch."""

    tied_predictions_in: bool = True
    tied_outcome_in: bool = False
    tied_match_in: bool = False
    tied_events_in_row_order: bool = False
    tied_censoring_credit: float = 0.0
    risk_tolerance: float = 0.0
    group_risks_when_large: bool = False
    time_ties: Literal["exact", "survival", "randomForestSRC"] = "exact"
    weight: Literal["none", "G(T-)^2", "G(T-)G(T)", "G(T)^2", "gated"] = "none"
    tau_included: bool = True


@dataclass(frozen=True)
class BrierConvention(_Switches):
    """The defaults are pec's with marginal weights. docs/metrics.md describes each switch."""

    censoring: Literal["kaplan-meier", "nelson-aalen", "cox"] = "kaplan-meier"
    event_weight: Literal["G(T-)", "G(T)", "G(grid)"] = "G(T-)"
    rule: Literal["steps", "trapezoids"] = "steps"
    from_zero: bool = True
    within_follow_up: bool = True
    divisor: Literal["range", "last time"] = "range"


_harrell = ConcordanceConvention(time_ties="survival")
_get_cindex = ConcordanceConvention(
    tied_outcome_in=True,
    tied_match_in=True,
    risk_tolerance=1e-9,
    group_risks_when_large=True,
    time_ties="randomForestSRC",
)
_yosefian = ConcordanceConvention(tied_censoring_credit=0.5)

CONCORDANCE_CONVENTIONS = {
    "harrell": _harrell,
    "uno": replace(_harrell, weight="G(T-)^2"),
    "randomForestSRC": _get_cindex,
    "randomForestSRC-uno": replace(_get_cindex, weight="gated"),
    "pec": ConcordanceConvention(
        tied_outcome_in=True, tied_match_in=True, tied_events_in_row_order=True, weight="G(T-)G(T)"
    ),
    # The paper's step 2 discards tied deaths, and its step 3 says how to score them.
    "yosefian2015": _yosefian,
    "yosefian2015-tied-deaths": replace(_yosefian, tied_outcome_in=True, tied_match_in=True),
    "scikit-survival": ConcordanceConvention(risk_tolerance=1e-8),
    "scikit-survival-ipcw": ConcordanceConvention(risk_tolerance=1e-8, weight="G(T)^2", tau_included=False),
    "lifelines": ConcordanceConvention(),
}

_trapezoids = BrierConvention(rule="trapezoids", from_zero=False, within_follow_up=False)

BRIER_CONVENTIONS = {
    "pec": BrierConvention(),
    "pec-cox": BrierConvention(censoring="cox"),
    "randomForestSRC": replace(_trapezoids, censoring="nelson-aalen", event_weight="G(grid)", divisor="last time"),
    "scikit-survival": replace(_trapezoids, event_weight="G(T)"),
}

_Convention = TypeVar("_Convention", ConcordanceConvention, BrierConvention)


def resolve(convention: str | _Convention, named: Mapping[str, _Convention], switches: dict[str, Any]) -> _Convention:
    """The convention of that name, in any letter case, with some `switches` changed."""
    if not isinstance(convention, _Switches):
        name = {known.lower(): known for known in named}.get(str(convention).lower(), convention)
        one_of("convention", name, named)
        convention = named[name]
    for switch in switches:
        one_of("A switch", switch, [field.name for field in fields(convention)])
    return replace(convention, **switches) if switches else convention
