"""With minbucket 0, rpart can record a split that gains only rounding error. A verdict then names that cause."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from parity.ground.case import Case
from parity.judging.exact import judge_pyimpl


@pytest.mark.parametrize("output", ["node_improve", "split_improve"])
@pytest.mark.parametrize(
    ("controls", "gain", "is_named"),
    [
        ({"minsplit": 0}, 1e-49, True),
        ({"minbucket": 0}, 1e-17, True),
        ({"minsplit": 0}, 1e-6, False),
        ({"minsplit": 0, "minbucket": 1}, 1e-49, False),
        ({}, 1e-49, False),
    ],
)
def test_the_cause_is_named_only_where_it_can_apply_and_nothing_passes(live_r, output, controls, gain, is_named):
    """R's stray memory cannot be planted, so its answer is given the gain that such a split has."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(80, 2)), columns=["a", "b"])
    frame["y"] = pd.Categorical(np.where(frame["a"] + rng.normal(size=80) > 0, "yes", "no"))
    case = Case("simulated", "adaboost", {"train": frame}, {"iter": 2, "maxdepth": 1, "cp": -1} | controls, 1)
    answer = live_r.answer(case)
    assert judge_pyimpl(case, answer).status.agrees
    changed = answer.outputs | {output: np.append(gain, answer.outputs[output][1:])}
    verdict = judge_pyimpl(case, replace(answer, outputs=changed))
    assert verdict.status.differs
    assert ("Set minbucket to 1" in verdict.reason) == is_named
