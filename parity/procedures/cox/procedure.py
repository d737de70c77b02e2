"""The Cox model, against coxph.

Data: `train`, with columns time and event; optionally `test`, and the `times` at which its curves are read.
cox-weighted also takes `sample_weight` and `cluster`. Arguments: the estimator's, and the `transform` of cox.zph.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Array, Case
from parity.ground.frames import outcome_of
from parity.ground.output import Output, Scale
from parity.ground.tolerances import EXACT, Tolerance
from parity.procedures.base import NEW_ROW, ROW, TIME, Procedure, counted, named
from parity.procedures.cox.readers import cox_readers
from parity.procedures.model import Fitted, Model
from parity.procedures.outcomes.survival import SURVIVAL
from pyimpl.cox.estimator import CoxPH

SAME_STEPS = Tolerance("rounding of Newton's steps", 1e-9, 1e-11)
_N_TIMES = 12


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
    Output("coefficients", SAME_STEPS, (_COEFFICIENT,)),
    Output("standard_errors", SAME_STEPS, (_COEFFICIENT,)),
    Output("log_likelihood", SAME_STEPS, (named("at 0", "at the fit"),)),
    Output("converged", EXACT, is_bookkeeping=True),
    Output("iterations", EXACT, is_bookkeeping=True),
    Output("tests", SAME_STEPS, (named("likelihood ratio", "Wald", "score"),), has_defect=True),
    Output("proportional_hazards", SAME_STEPS, (counted("term"),)),
    Output("residuals", SAME_STEPS, (ROW,)),
    Output("mortality", SAME_STEPS, (ROW,), scale=Scale.NUMBER),
    Output("new_mortality", SAME_STEPS, (NEW_ROW,), scale=Scale.NUMBER),
    Output("times", EXACT, (counted("grid point"),)),
    Output("new_survival", SAME_STEPS, (NEW_ROW, TIME), has_defect=True, scale=Scale.SURVIVAL),
    Output("new_chf", SAME_STEPS, (NEW_ROW, TIME), has_defect=True, scale=Scale.HAZARD),
    Output("curve_limits", SAME_STEPS, (TIME, named("standard error", "lower limit", "upper limit")), has_defect=True),
)
_R_FILES, _TELLING = ("cox/cox.R",), ("coefficients", "mortality", "new_mortality", "new_survival", "new_chf")

PROCEDURES = (
    Procedure.of_model("cox", COX, _R_FILES, "cox", ("survival",), OUTPUTS, _TELLING),
    Procedure("cox-weighted", _R_FILES, "weighted_cox", ("survival",), _weighted, OUTPUTS),
)
