"""A time, and the cause that ended it or else 0 for a censoring."""

from typing import Any

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.ground.case import Array, Outputs
from parity.ground.output import Axis
from parity.procedures.base import counted
from parity.procedures.model import Engine, OutcomeKind
from parity.procedures.outcomes.survival import SURVIVAL, c_index, scored_times
from parity.procedures.usage import COMPETING_ROLES
from parity.reading import competing_cohort
from pyimpl import competing_outcome, survival_outcome
from pyimpl.metrics import concordance
from pyimpl.metrics.censoring import censoring_kaplan_meier, inverse
from pyimpl.metrics.risk_sets import risk_table
from pyimpl.outcome import Outcome
from pyimpl.steps import StepFunction

CAUSE: Axis = counted("cause")
_LEAST_OF_A_CAUSE = 5


def _causes(frame: pd.DataFrame) -> Array:
    return np.unique(frame["event"][frame["event"] > 0])


def _too_few_of_a_cause(held_out: pd.DataFrame, frame: pd.DataFrame) -> str:
    rarest = min((held_out["event"] == code).sum() for code in _causes(frame))
    return f"{_LEAST_OF_A_CAUSE} events of each cause, and has {rarest} of one" if rarest < _LEAST_OF_A_CAUSE else ""


def _scores(held_out: pd.DataFrame, outputs: Outputs) -> dict[tuple[str, str], float]:
    """A row that had another cause can never have this one, so for the C-index it outlasts all that do."""
    time, status, scores = held_out["time"].to_numpy(), held_out["event"].to_numpy(), {}
    times, censoring = scored_times(time), censoring_kaplan_meier(risk_table(Outcome(time, status > 0)))
    has_ended = time[:, np.newaxis] <= times
    at_own_time = (status > 0) * inverse(censoring.before(time))
    weights = np.where(has_ended, at_own_time[:, np.newaxis], inverse(censoring(times)))
    for k, code in enumerate(_causes(held_out)):
        if "new_time_lost" in outputs:
            y = survival_outcome(np.where(np.isin(status, (0, code)), time, 2 * time.max()), status == code)
            risk = outputs["new_time_lost"][:, k]
            scores[f"C-index for cause {k + 1}", "new_time_lost"] = concordance(y, risk).value
        if "new_cif" in outputs:
            incidence = StepFunction(outputs["times"], outputs["new_cif"][..., k], 0.0)(times)
            squares = (has_ended * (status == code)[:, np.newaxis] - incidence) ** 2
            scores[f"IBS for cause {k + 1}", "new_cif"] = float(np.mean(weights * squares))
    return scores


def _figures(engine: Engine, rows: pd.DataFrame, lost: Array, convention: str) -> dict[str, Any]:
    """For each cause, without the rows that had another, as randomForestSRC has it under use.uno=FALSE."""
    if convention == "randomForestSRC-uno":
        raise InputError("For competing risks, a score step has no randomForestSRC-uno. Claim the fit step's error.")
    causes = _causes(rows)
    if len(causes) != lost.shape[1]:  # which column is whose is then not known
        return dict.fromkeys(("c_index", "error"), np.full(lost.shape[1], np.nan))
    kept = [rows["event"].isin((0, code)).to_numpy() for code in causes]
    of_any = rows.assign(event=np.sign(rows["event"]))
    found = np.array([c_index(engine, of_any[own], lost[own, k], convention) for k, own in enumerate(kept)])
    return {"c_index": found, "error": 1 - found}


COMPETING = OutcomeKind(
    "competing risks",
    columns=("time", "event"),
    roles=COMPETING_ROLES,
    cohort=competing_cohort,
    y=lambda frame: competing_outcome(frame["time"].array, frame["event"].array),
    strata=lambda frame: frame["event"],
    shortage=_too_few_of_a_cause,
    scores=_scores,
    margins=SURVIVAL.margins,
    decisive=("new_cif", "new_chf"),
    from_function=lambda values, case, on_new_rows: {"new_time_lost" if on_new_rows else "time_lost": values},
    prediction="time_lost",
    figures=_figures,
    is_event=lambda frame: frame["event"] > 0,
)
