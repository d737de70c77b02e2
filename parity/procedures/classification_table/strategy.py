"""Generated classification tables."""

from typing import Any

import pandas as pd
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.ground.case import Case
from parity.procedures.simulated import generators, optional, sizes

ASSUMED = {"classification-table": {"positive": 1}}


@st.composite
def table_cases(draw: DrawFn) -> Case:
    n, rng = draw(sizes()), draw(generators)
    shares = st.sampled_from([0, 0.1, 0.5, 1])
    scored = pd.DataFrame({name: (rng.random(n) < draw(shares)) * 1 for name in ("y", "predicted")})
    arguments: dict[str, Any] = {"positive": draw(st.integers(0, 1))} | draw(
        optional(confidence=st.sampled_from([0.8, 0.99]))
    )
    return Case("generated", "classification-table", {"scored": scored}, arguments)


STRATEGIES = {"classification-table": table_cases()}
