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
    """The switches that define a concordance index. The defaults give Harrell's C on exact values.

    Each parameter is also an attribute. Below, T is a row's time, G is the curve of censoring, and G(T-) is its value
    just before T.

    Parameters
    ----------
    tied_predictions_in : bool, default True
        Whether pairs with equal risks count, with a credit of 1/2. This is pec's `tiedPredictionsIn`.
    tied_outcome_in : bool, default False
        Whether two events at the same time count as a pair. This is pec's `tiedOutcomeIn`.
    tied_match_in : bool, default False
        Whether two events at the same time count, with a credit of 1, when their risks are equal too. This is pec's
        `tiedMatchIn`.
    tied_events_in_row_order : bool, default False
        Whether the earlier row of two tied events is taken to have had its event first. Otherwise unequal risks earn
        1/2.
    tied_censoring_credit : float, default 0
        The credit, from 0 to 1, when an event has a lower risk than a row censored at the same time.
    risk_tolerance : float, default 0
        Risks that are this close count as equal.
    group_risks_when_large : bool, default False
        Whether, above 500 rows or 250 events, ties in risk are measured from the least risk of a group, as
        randomForestSRC measures them.
    time_ties : {"exact", "survival", "randomForestSRC"}, default "exact"
        Which times count as equal: only identical ones, or also neighbours within that package's tolerance. survival's
        is 1.5e-8, absolute or as a share of the mean time, and randomForestSRC's is 1e-9.
    weight : {"none", "G(T-)^2", "G(T-)G(T)", "G(T)^2", "gated"}, default "none"
        A pair weighs 1 over this, taken at the time of its event. "gated" is "G(T-)^2" with the heaviest weights
        dropped, as randomForestSRC drops them.
    tau_included : bool, default True
        Whether an event at exactly `tau` is used.
    """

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
    """The switches that define a Brier score and its integral. The defaults give pec's, with marginal weights.

    Each parameter is also an attribute. Below, T is a row's time, G is the curve of censoring, and G(T-) is its value
    just before T.

    Parameters
    ----------
    censoring : {"kaplan-meier", "nelson-aalen", "cox"}, default "kaplan-meier"
        How G is estimated.
    event_weight : {"G(T-)", "G(T)", "G(grid)"}, default "G(T-)"
        A row that has had its event weighs 1 over this. "G(grid)" is G at the last of the scored times up to T.
    rule : {"steps", "trapezoids"}, default "steps"
        How the score is integrated between the scored times.
    from_zero : bool, default True
        Whether the integral starts at 0 even if 0 is not a scored time. Everyone is then predicted to survive at 0.
    within_follow_up : bool, default True
        Whether a time after the last observed one scores NaN and is left out of the integral.
    divisor : {"range", "last time"}, default "range"
        Whether the area is divided by the length of the range, or by the time at which it ends.
    """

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
"""The `ConcordanceConvention` behind each name that `concordance` takes.

The names are "harrell", "uno", "randomForestSRC", "randomForestSRC-uno", "pec", "yosefian2015",
"yosefian2015-tied-deaths", "scikit-survival", "scikit-survival-ipcw" and "lifelines".
"""

_trapezoids = BrierConvention(rule="trapezoids", from_zero=False, within_follow_up=False)

BRIER_CONVENTIONS = {
    "pec": BrierConvention(),
    "pec-cox": BrierConvention(censoring="cox"),
    "randomForestSRC": replace(_trapezoids, censoring="nelson-aalen", event_weight="G(grid)", divisor="last time"),
    "scikit-survival": replace(_trapezoids, event_weight="G(T)"),
}
"""The `BrierConvention` behind each name that `brier_score` and `integrated_brier_score` take.

The names are "pec", "pec-cox", "randomForestSRC" and "scikit-survival".
"""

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
