"""Generated cases for the curves and the log-rank test."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from parity.ground.case import Case
from parity.procedures.simulated import generators, outcomes


def curve_cases() -> SearchStrategy[Case]:
    return outcomes().map(lambda scored: Case("generated", "survival-curve", {"scored": scored}))


@st.composite
def logrank_cases(draw: DrawFn) -> Case:
    """Each group has an early event and a late censoring, or R's variance matrix would be singular."""
    n_groups = draw(st.integers(2, 5))
    scored = draw(outcomes())
    groups = np.arange(n_groups)
    anchors = pd.DataFrame(
        {"time": np.repeat([0, scored["time"].max() + 1], n_groups), "event": np.repeat([1, 0], n_groups)}
    )
    labels = np.concatenate([groups, groups, draw(generators).integers(0, n_groups, len(scored))])
    return Case("generated", "logrank", {"scored": pd.concat([anchors, scored]).assign(group=labels)})


STRATEGIES = {"survival-curve": curve_cases(), "logrank": logrank_cases()}
