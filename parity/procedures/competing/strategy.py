"""Generated cases for competing risks."""

from typing import Any

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.ground.case import Array, Case
from parity.procedures.simulated import generators, optional, scored_rows

CONVENTIONS = {"incidence": ("survival", "prodlim")}
ASSUMED = {
    "incidence": {"convention": "survival", "cause": 1},
    "competing-brier": {"cause": 1},
    "competing-concordance": {"cause": 1},
}


@st.composite
def rows_with_causes(draw: DrawFn, least: int = 3) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Rows with time, event and risk, in which each of two or three causes occurs, and the choice of one."""
    scored, n_causes = draw(scored_rows(least)), draw(st.integers(2, 3))
    event = scored["event"].to_numpy() * draw(generators).integers(1, n_causes + 1, len(scored))
    event[:n_causes] = np.arange(n_causes) + 1
    return scored.assign(event=event), {"cause": draw(st.integers(1, n_causes))}


@st.composite
def times_within(draw: DrawFn, scored: pd.DataFrame) -> Array:
    """Ascending: some that were observed, some that were not, and perhaps the last."""
    rng, time = draw(generators), scored["time"].to_numpy()
    observed, last = rng.choice(time, draw(st.integers(0, 3))), [time.max()] * draw(st.booleans())
    return np.unique([*observed, *last, *rng.uniform(0, time.max(), draw(st.integers(1, 2)))])


@st.composite
def incidence_cases(draw: DrawFn) -> Case:
    scored, arguments = draw(rows_with_causes())
    arguments["convention"] = draw(st.sampled_from(CONVENTIONS["incidence"]))
    return Case("generated", "incidence", {"scored": scored[["time", "event"]]}, arguments)


@st.composite
def brier_cases(draw: DrawFn) -> Case:
    scored, arguments = draw(rows_with_causes())
    scored.loc[1, "time"] = longest = scored["time"].max() or 1.0  # some follow-up
    times = np.union1d(draw(times_within(scored)), [longest / 2])
    data = {
        "scored": scored[["time", "event"]],
        "times": times,
        "risk": draw(generators).random((len(scored), len(times))),
    }
    arguments |= draw(optional(start=st.just(longest / 5), end=st.just(longest / 2.5)))
    return Case("generated", "competing-brier", data, arguments)


@st.composite
def concordance_cases(draw: DrawFn) -> Case:
    scored, arguments = draw(rows_with_causes())
    arguments |= draw(optional(tau=st.sampled_from(sorted(set(scored["time"]))), tied_predictions_in=st.booleans()))
    return Case("generated", "competing-concordance", {"scored": scored}, arguments)


STRATEGIES = {
    "incidence": incidence_cases(),
    "competing-brier": brier_cases(),
    "competing-concordance": concordance_cases(),
}
