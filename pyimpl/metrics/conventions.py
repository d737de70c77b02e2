"""Each package's way of computing a metric, as a named set of switches."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, TypeVar, get_args, get_origin

from pyimpl.checks import one_of


@dataclass(frozen=True)
class _Switches:
    def __post_init__(self) -> None:
        for switch in fields(self):
            value = getattr(self, switch.name)
            if get_origin(switch.type) is Literal:
                one_of(switch.name, value, get_args(switch.type))
            elif switch.type is bool:
                one_of(switch.name, value, (True, False))
            elif not 0 <= value <= 1:
                raise ValueError(f"{switch.name} must lie between 0 and 1, not {value!r}.")


@dataclass(frozen=True)
class ConcordanceConvention(_Switches):
    """The switches that define a concordance index. The defaults give Harrell's C on exact values.

    Each parameter is also an attribute. Below, T is a row's time, G is the curve of censoring, and G(T-) is its value
    just before T.

    Parameters
    ----------
    tied_predictions_in : bool, default True
        Whether pairs with equal risks count. This is pec's `tiedPredictionsIn`.
    tied_risk_credit : float, default 0.5
        The credit, from 0 to 1, of such a pair.
    tied_outcome_in : bool, default False
        Whether two events at the same time count as a pair. This is pec's `tiedOutcomeIn`.
    tied_match_in : bool, default False
        Whether two events at the same time count, with a credit of 1, when their risks are equal too. This is pec's
        `tiedMatchIn`.
    tied_events_in_row_order : bool, default False
        Whether the earlier row of two tied events is taken to have had its event first. Otherwise unequal risks earn
        1/2.
    tied_censoring_in : bool, default True
        Whether an event and a row censored at the same time count as a pair.
    tied_censoring_credit : float, default 0
        The credit, from 0 to 1, when an event has a lower risk than a row censored at the same time.
    tied_times_twice : bool, default False
        Whether a pair of rows with the same time counts as two pairs, as in pycox.
    risk_tolerance : float, default 0
        Risks that are this close count as equal.
    group_risks_when_large : bool, default False
        Whether, above 500 rows or 250 events, ties in risk are measured from the least risk of a group, as
        randomForestSRC measures them.
    time_ties : {"exact", "survival", "randomForestSRC"}, default "exact"
        Which times count as equal: only identical ones, or also neighbours within that package's tolerance. survival's
        is 1.5e-8, absolute or as a share of the mean time, and randomForestSRC's is 1e-9.
    weight : {"none", "G(T-)", "G(T-)^2", "G(T-)G(T)", "G(T)^2", "gated"}, default "none"
        A pair weighs 1 over this, taken at the time of its event. "gated" is "G(T-)^2" with the heaviest weights
        dropped, as randomForestSRC drops them.
    censoring : {"kaplan-meier", "plain-kaplan-meier"}, default "kaplan-meier"
        How G is estimated, unless the weights are gated. The plain curve is that of 1 - event, in which events stay at
        risk of the censorings at their time.
    tau_included : bool, default True
        Whether an event at exactly `tau` is used.
    defect_of : {"none", "survival", "survAUC", "ranger"}, default "none"
        The package whose defect `r_defects=True` reproduces. That of randomForestSRC comes with its gated weights.
    """

    tied_predictions_in: bool = True
    tied_risk_credit: float = field(default=0.5, kw_only=True)
    tied_outcome_in: bool = False
    tied_match_in: bool = False
    tied_events_in_row_order: bool = False
    tied_censoring_in: bool = field(default=True, kw_only=True)
    tied_censoring_credit: float = 0.0
    tied_times_twice: bool = field(default=False, kw_only=True)
    risk_tolerance: float = 0.0
    group_risks_when_large: bool = False
    time_ties: Literal["exact", "survival", "randomForestSRC"] = "exact"
    weight: Literal["none", "G(T-)", "G(T-)^2", "G(T-)G(T)", "G(T)^2", "gated"] = "none"
    censoring: Literal["kaplan-meier", "plain-kaplan-meier"] = field(default="kaplan-meier", kw_only=True)
    tau_included: bool = True
    defect_of: Literal["none", "survival", "survAUC", "ranger"] = "none"


@dataclass(frozen=True)
class BrierConvention(_Switches):
    """The switches that define a Brier score and its integral. The defaults give pec's, with marginal weights.

    Each parameter is also an attribute. Below, T is a row's time, G is the curve of censoring, and G(T-) is its value
    just before T.

    Parameters
    ----------
    censoring : {"kaplan-meier", "plain-kaplan-meier", "nelson-aalen", "cox", "forest"}, default "kaplan-meier"
        How G is estimated. The plain curve is that of 1 - event, in which events stay at risk of the censorings at
        their time. "forest" is `get.brier.survival(cens.model = "rfsrc")`.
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
    snap_times : bool, default False
        Whether G is read at the next time of its own, if that is less than 2e-16 away, as scikit-survival reads it.
    """

    censoring: Literal["kaplan-meier", "plain-kaplan-meier", "nelson-aalen", "cox", "forest"] = "kaplan-meier"
    event_weight: Literal["G(T-)", "G(T)", "G(grid)"] = "G(T-)"
    rule: Literal["steps", "trapezoids"] = "steps"
    from_zero: bool = True
    within_follow_up: bool = True
    divisor: Literal["range", "last time"] = "range"
    snap_times: bool = False


_harrell = ConcordanceConvention(time_ties="survival", defect_of="survival")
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
    "Hmisc": ConcordanceConvention(),
    "survcomp": ConcordanceConvention(tied_predictions_in=False, tied_censoring_in=False),
    "survAUC": ConcordanceConvention(
        tied_risk_credit=0.0, tied_censoring_in=False, weight="G(T)^2", tau_included=False, defect_of="survAUC"
    ),
    "ranger": ConcordanceConvention(defect_of="ranger"),
    "pycox": ConcordanceConvention(tied_outcome_in=True, tied_match_in=True, tied_times_twice=True),
    "pycox-antolini": ConcordanceConvention(tied_risk_credit=0.0),
}
"""The `ConcordanceConvention` behind each name that `concordance` takes.

The names are "harrell", "uno", "randomForestSRC", "randomForestSRC-uno", "pec", "yosefian2015",
"yosefian2015-tied-deaths", "scikit-survival", "scikit-survival-ipcw", "lifelines", "Hmisc", "survcomp", "survAUC",
"ranger", "pycox" and "pycox-antolini".
"""

_trapezoids = BrierConvention(rule="trapezoids", from_zero=False, within_follow_up=False)

BRIER_CONVENTIONS = {
    "pec": BrierConvention(),
    "pec-cox": BrierConvention(censoring="cox"),
    "randomForestSRC": replace(_trapezoids, censoring="nelson-aalen", event_weight="G(grid)", divisor="last time"),
    "scikit-survival": replace(_trapezoids, event_weight="G(T)", snap_times=True),
    "ipred": replace(_trapezoids, event_weight="G(T)"),
}
"""The `BrierConvention` behind each name that `brier_score` and `integrated_brier_score` take.

The names are "pec", "pec-cox", "randomForestSRC", "scikit-survival" and "ipred".
"""

_Convention = TypeVar("_Convention", ConcordanceConvention, BrierConvention)


def resolve(convention: str | _Convention, named: Mapping[str, _Convention], switches: dict[str, Any]) -> _Convention:
    """The convention of that name, in any letter case, with some `switches` changed."""
    if isinstance(convention, str) and convention in named:
        convention = named[convention]
    elif not isinstance(convention, _Switches):
        name = {known.lower(): known for known in named}.get(str(convention).lower(), convention)
        one_of("convention", name, named)
        convention = named[name]
    for switch in switches:
        one_of("A switch", switch, [each.name for each in fields(convention)])
    return replace(convention, **switches) if switches else convention
