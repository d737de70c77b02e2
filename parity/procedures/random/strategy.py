"""Cases for R's random numbers."""

from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.ground.case import Case
from parity.procedures.simulated import (
    generators,
    seeds,
)


@st.composite
def random_cases(draw: DrawFn) -> Case:
    arguments: dict[str, Any] = {
        "sample_kind": draw(st.sampled_from(["Rejection", "Rounding"])),
        "replace": draw(st.booleans()),
    }
    data: dict[str, Any] = {}
    if draw(st.booleans()):
        n, rng = draw(st.integers(1, 12) | st.integers(190, 500)), draw(generators)
        data["prob"] = rng.integers(0, 4, n) * 1.0 if draw(st.booleans()) else rng.random(n)
        data["prob"][0] = 1
        available = int(np.count_nonzero(data["prob"]))
    else:
        n = available = draw(st.integers(1, 70) | st.sampled_from([32768, 32769, 65536, 65537, 10**7 + 1, 2**31 - 1]))
    arguments |= {"x": n, "size": draw(st.integers(0, 60 if arguments["replace"] else min(available, 300)))}
    return Case("generated", "random", data, arguments, draw(seeds))


STRATEGIES = {"random": random_cases()}
