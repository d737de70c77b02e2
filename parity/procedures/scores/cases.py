"""Cases for the AUC, the tables of scores and calibration."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Case
from parity.procedures.case_inputs import survival_from_risk, with_risk
from parity.procedures.competing.cases import pbc_causes


def _case(name: str, scored: pd.DataFrame, times: list[float], **arguments: Any) -> Case:
    procedure, grid = name.partition("/")[0], np.array(times, np.float64)
    data: dict[str, Any] = {"scored": scored, "times": grid}
    if procedure == "calibration":
        data["scored"] = scored.assign(risk=1 - survival_from_risk(scored, grid)[:, 0])
    elif procedure == "score":
        rival = survival_from_risk(scored.assign(risk=scored["risk"].rank() + np.arange(len(scored))), grid)
        data |= {"scored": scored[["time", "event"]], "risk": 1 - survival_from_risk(scored, grid), "rival": 1 - rival}
    return Case(name, procedure, data, arguments)


def cases() -> Iterator[Case]:
    veteran, pbc = with_risk("veteran"), pbc_causes()
    yield _case("auc/veteran/karno", veteran, [30, 100, 231])
    yield _case("auc/pbc-causes/second-cause", pbc, [1000, 3000], cause=2)
    yield _case("auc/veteran/over-46340-rows", veteran.iloc[np.arange(60_000) % len(veteran)], [100])
    yield _case("score/pbc/two-models", with_risk("pbc"), [365, 1000, 3000])
    few = veteran.assign(risk=veteran["risk"] // 30)
    yield _case("calibration/veteran/few-predictions", few, [100], convention="riskRegression")
    yield _case("calibration/pbc-causes/pseudo-values", pbc, [2000], convention="pec", cause=2, q=5)
    ended = pbc[pbc["time"] <= 4191]  # the last death
    yield _case("calibration/pbc-causes/lone-last-event", ended, [4191], convention="pec", cause=2, q=3)
    yield _case("calibration/pbc/group-ends-early", with_risk("pbc"), [4500], convention="pec", q=4, pseudo=False)
