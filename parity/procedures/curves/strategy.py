"""Generated cases for the curves and the log-rank test."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from parity.ground.case import Case
from parity.procedures.simulated import generators, optional, outcomes
from pyimpl.metrics.curves import CONF_TYPES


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


@st.composite
def interval_cases(draw: DrawFn) -> Case:
    level = draw(optional(conf_type=st.sampled_from(CONF_TYPES), conf_int=st.sampled_from([0.5, 0.9, 0.99])))
    return Case("generated", "survival-interval", {"scored": draw(outcomes())}, level)


@st.composite
def logrank_cases_in_full(draw: DrawFn) -> Case:
    """The rows that keep R's variance matrix from being singular share the first stratum."""
    scored = draw(logrank_cases()).data["scored"].reset_index(drop=True)
    if n_strata := draw(st.sampled_from([2, 3, 20, 0])):
        is_anchor = np.arange(len(scored)) < 2 * scored["group"].nunique()
        scored["strata"] = np.where(is_anchor, 0, draw(generators).integers(0, n_strata, len(scored)))
    return Case("generated", "logrank-in-full", {"scored": scored}, draw(optional(rho=st.sampled_from([1, 0.5]))))


STRATEGIES = {
    "survival-curve": curve_cases(),
    "survival-interval": interval_cases(),
    "logrank": logrank_cases(),
    "logrank-in-full": logrank_cases_in_full(),
}
