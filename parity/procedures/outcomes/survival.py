"""A time, and whether an event or a censoring ended it."""

import math

import numpy as np
import pandas as pd

from parity.errors import NoAnswerError
from parity.ground.case import Case, Outputs
from parity.ground.frames import outcome_of
from parity.procedures.model import Engine, OutcomeKind
from parity.procedures.usage import SURVIVAL_ROLES
from parity.reading import survival_cohort
from pyimpl.arrays import Floats
from pyimpl.metrics import concordance, integrated_brier_score, pec_grid
from pyimpl.steps import StepFunction

MOST_CELLS = 5 * 10**7  # in one array of curves
_MOST_TIMES = 2000
_LEAST_EVENTS = 10
_N_TIMES = 20
_TIMES_HARDLY_VARY = "The held-out times hardly vary, so no C-index or IBS can be judged."


def _too_few_events(held_out: pd.DataFrame, frame: pd.DataFrame) -> str:
    n_events = held_out["event"].sum()
    return f"{_LEAST_EVENTS} events, and has {n_events}" if n_events < _LEAST_EVENTS else ""


def scored_times(time: Floats) -> Floats:
    """Those at which held-out curves are scored. At later ones, a few rows would carry large weights."""
    if (last := np.quantile(time, 0.9)) == 0:
        raise NoAnswerError(_TIMES_HARDLY_VARY)
    return np.linspace(0, last, _N_TIMES + 1)[1:]


def _survival_scores(held_out: pd.DataFrame, outputs: Outputs) -> dict[tuple[str, str], float]:
    y, scores = outcome_of(held_out), {}
    times = scored_times(y["time"])
    if "new_mortality" in outputs:
        scores["C-index", "new_mortality"] = concordance(y, outputs["new_mortality"]).value
    if np.isnan(list(scores.values())).any():
        raise NoAnswerError(_TIMES_HARDLY_VARY)
    if "new_survival" in outputs:
        survival = StepFunction(outputs["times"], outputs["new_survival"].clip(0, 1), 1.0)(times)
        scores["IBS", "new_survival"] = integrated_brier_score(y, survival, times).value
    return scores


def c_index(engine: Engine, rows: pd.DataFrame, risk: Floats, convention: str) -> float:
    time, event = rows["time"].to_numpy(), rows["event"].to_numpy()
    if not event.any():  # some of R's functions stop here, where others give NaN
        return math.nan
    scored = pd.DataFrame({"time": time, "event": event, "risk": risk}, copy=False)
    return float(engine(Case("C", "concordance", {"scored": scored}, {"convention": convention}))["c_index"])


def brier(engine: Engine, rows: pd.DataFrame, curves: StepFunction, convention: str, horizon: float | None) -> Outputs:
    """At the times that the convention's package would choose, up to the horizon, and thinned if very many."""
    times = curves.x if convention == "randomForestSRC" else pec_grid(outcome_of(rows))
    if horizon is not None and horizon < times[-1]:
        times = np.append(times[times < horizon], horizon)
    shares = np.linspace(0, 1, min(_MOST_TIMES, MOST_CELLS // len(rows)))
    times = np.unique(np.quantile(times, shares, method="nearest"))
    is_cox = convention == "pec-cox"
    data = {"scored": rows if is_cox else rows[["time", "event"]], "survival": curves(times), "times": times}
    return engine(Case("IBS", "brier-cox" if is_cox else "brier", data, {"convention": convention}))


def c_figures(c_index: float) -> Outputs:
    return {"c_index": np.array([c_index]), "error": np.array([1 - c_index])}


SURVIVAL = OutcomeKind(
    "survival",
    columns=("time", "event"),
    roles=SURVIVAL_ROLES,
    cohort=survival_cohort,
    y=outcome_of,
    strata=lambda frame: frame["event"],
    shortage=_too_few_events,
    scores=_survival_scores,
    margins={"c_index": 0.02, "ibs": 0.01},
    decisive=("new_survival", "new_chf"),
    from_function=lambda values, case, on_new_rows: {"new_mortality" if on_new_rows else "mortality": values},
    prediction="mortality",
    figures=lambda engine, rows, risk, convention: c_figures(c_index(engine, rows, risk, convention)),
    is_event=lambda frame: frame["event"],
)
