"""The held-out predictions of rpart's trees, against `xpred.rpart`. The data are simulated."""

import numpy as np
import pandas as pd
import pytest

from parity.ground.case import Case
from parity.judging.exact import judge_pyimpl


@pytest.mark.live
@pytest.mark.parametrize("missing", [["y"], ["group", "x"]], ids=["no outcome", "no predictors"])
def test_rows_that_rpart_drops_are_in_no_fold(live_r, missing):
    rng = np.random.default_rng(1)
    train = pd.DataFrame({"group": pd.Categorical(rng.choice(list("abcd"), 90)), "x": rng.normal(size=90)})
    train["y"] = train["x"] + 2 * train["group"].cat.codes + rng.normal(size=90)
    train.loc[:3, missing] = np.nan
    case = Case("dropped", "rpart-regression", {"train": train, "test": train.tail(9)}, {"maxsurrogate": 0})
    answer = live_r.answer(case)
    assert len(answer.outputs["held_out"]) == 86
    assert judge_pyimpl(case, answer).status.agrees
