"""The Cox model, against coxph.

Data: `train`, with columns time and event; optionally `test`, and the `times` at which its curves are read.
cox-weighted also takes `sample_weight` and `cluster`. Arguments: the estimator's, and the `transform` of cox.zph.
"""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Array, Case
from parity.ground.fixture import Answer
from parity.ground.frames import outcome_of
from parity.ground.output import Output, Scale
from parity.ground.tolerances import EXACT, ILL_CONDITIONED, NEWTON_STEPS
from parity.ground.verdict import Status, Verdict
from parity.procedures.base import NEW_ROW, ROW, TIME, Procedure, counted, named
from parity.procedures.cox.diagnosis import diagnose
from parity.procedures.cox.readers import cox_readers
from parity.procedures.model import Fitted, Model
from parity.procedures.outcomes.survival import SURVIVAL
from pyimpl import DataWarning
from pyimpl.cox.estimator import CoxPH

_N_TIMES = 12
_NEARLY_COLLINEAR = 1e5  # a condition number


def some_times(frame: pd.DataFrame, n_times: int = _N_TIMES) -> Array:
    """Observed times, and one after each but the last, where a curve that is interpolated shows it."""
    observed = np.unique(frame.dropna()["time"])
    chosen = np.unique(np.linspace(0, len(observed) - 1, n_times).round().astype(int))
    return np.union1d(observed[chosen], (observed[chosen[:-1]] + observed[chosen[:-1] + 1]) / 2)


COX = Model(
    CoxPH,
    SURVIVAL,
    cox_readers,
    is_random=lambda arguments: False,
    takes_incomplete_rows=lambda arguments: False,
    further_readers=lambda fitted, case: {},
    has_one_fit=True,
    later_calls=("transform",),
    smaller_answer=lambda frame, shown, arguments: {"times": some_times(frame, 50)},
)


def _weighted(case: Case, r_defects: bool) -> dict[str, Any]:
    (X, X_new), y = COX.predictors_of(case), outcome_of(case.data["train"])
    by_row = {name: case.data.get(name) for name in ("sample_weight", "cluster")}
    return COX.read(Fitted(CoxPH(**COX.given(case), r_defects=r_defects).fit(X, y, **by_row), X, X_new), case)


_COEFFICIENT = counted("coefficient")
OUTPUTS = (
    Output("rows_used", EXACT),
    Output("coefficients", NEWTON_STEPS, (_COEFFICIENT,)),
    Output("standard_errors", NEWTON_STEPS, (_COEFFICIENT,), has_defect=True),
    Output("log_likelihood", NEWTON_STEPS, (named("at 0", "at the fit"),)),
    Output("converged", EXACT, is_bookkeeping=True),
    Output("iterations", EXACT, is_bookkeeping=True),
    Output("tests", NEWTON_STEPS, (named("likelihood ratio", "Wald", "score"),), has_defect=True),
    Output("proportional_hazards", NEWTON_STEPS, (counted("term"),)),
    Output("residuals", NEWTON_STEPS, (ROW,)),
    Output("mortality", NEWTON_STEPS, (ROW,), scale=Scale.NUMBER),
    Output("new_mortality", NEWTON_STEPS, (NEW_ROW,), scale=Scale.NUMBER),
    Output("times", EXACT, (counted("grid point"),)),
    Output("new_survival", NEWTON_STEPS, (NEW_ROW, TIME), has_defect=True, scale=Scale.SURVIVAL),
    Output("new_chf", NEWTON_STEPS, (NEW_ROW, TIME), has_defect=True, scale=Scale.HAZARD),
    Output(
        "curve_limits", NEWTON_STEPS, (TIME, named("standard error", "lower limit", "upper limit")), has_defect=True
    ),
)
_R_FILES, _TELLING = ("cox/cox.R",), ("coefficients", "mortality", "new_mortality", "new_survival", "new_chf")


def _is_nearly_collinear(case: Case) -> bool:
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        model = COX.fit(case, r_defects=False).model
    fitted = np.flatnonzero(model.standard_errors_)
    errors = model.standard_errors_[fitted]
    correlation = model.covariance_[np.ix_(fitted, fitted)] / np.outer(errors, errors)
    return bool(len(fitted) and np.linalg.cond(correlation) > _NEARLY_COLLINEAR)


def _allow_for_conditioning(case: Case, answer: Answer, verdict: Verdict) -> Verdict:
    """Rounding is magnified where R itself warns of an infinite coefficient, or columns are nearly collinear."""
    r = answer.outputs
    if not (verdict.divergence and verdict.sides) or (r.get("converged", True) and not _is_nearly_collinear(case)):
        return verdict
    loose, other = ILL_CONDITIONED, verdict.sides.other
    if all(
        name in other
        and other[name].shape == r[name].shape
        and np.allclose(other[name], r[name], loose.relative, loose.absolute, equal_nan=True)
        for name in r.keys() & {output.name for output in OUTPUTS}
    ):
        note = f"A coefficient may be infinite, or columns are nearly collinear, so the tolerance is the {loose}."
        return replace(verdict, status=Status.WITHIN_TOLERANCE, divergence=None, notes=(note,))
    note = "A coefficient may be infinite, or columns are nearly collinear. Such a fit can depend on rounding."
    return replace(verdict, notes=(*verdict.notes, note))


_COX = Procedure.of_model("cox", COX, _R_FILES, "cox", ("survival",), OUTPUTS, _TELLING)
PROCEDURES = (
    replace(_COX, diagnose=partial(diagnose, COX), allow=_allow_for_conditioning),
    Procedure(
        "cox-weighted", _R_FILES, "weighted_cox", ("survival",), _weighted, OUTPUTS, allow=_allow_for_conditioning
    ),
)
