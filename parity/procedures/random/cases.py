"""Cases for R's random numbers, under both sample kinds."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from parity.ground.case import Case

_TIED_CHANCES = np.arange(300) % 7 + 1.0
_CALLS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "permutation": ({"x": 100}, {}),
    "large-population": ({"x": 100_000, "size": 50, "replace": True}, {}),
    "prob": ({"x": 40, "size": 25}, {"prob": _TIED_CHANCES[:40]}),
    "prob-alias": ({"x": 300, "size": 100, "replace": True}, {"prob": _TIED_CHANCES}),
}


def cases() -> Iterator[Case]:
    for kind in ("Rejection", "Rounding"):
        for variant, (arguments, data) in _CALLS.items():
            yield Case(f"random/{kind.lower()}/{variant}", "random", data, arguments | {"sample_kind": kind}, seed=42)
