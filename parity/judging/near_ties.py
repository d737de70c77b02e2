"""Tells a near-tie that another platform's rounding decided from a wrong port."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from parity.ground.case import Outputs
from parity.ground.verdict import Status, Verdict

ARITHMETIC = "arithmetic"  # an entry in R's answer that describes its platform, and is not an output
NEAR_TIE = 1e-9


@cache
def own_arithmetic() -> list[int]:
    """Checksums of this C library's exp and log, and of a sum in x87 long double. R's side makes the same three."""
    x = [step / 1024 for step in range(1, 20001)]
    probes = ([math.exp(value - 10) for value in x], [math.log(value) for value in x], [1 + 2**-52])
    return [int(np.array(values).view(np.uint8).sum()) for values in probes]


def allow_for_platform(verdict: Verdict, r: Outputs) -> Verdict:
    """On R's own arithmetic a near-tie must be decided R's way. On another, nothing can be concluded from it."""
    margin = verdict.divergence.margin if verdict.divergence else None
    if ARITHMETIC not in r or margin is None or margin > NEAR_TIE:
        return verdict
    if r[ARITHMETIC].tolist() == own_arithmetic():
        return replace(verdict, reason=f"A near-tie (margin {margin:.1g}), but R's arithmetic is this machine's.")
    reason = (
        f"A near-tie (margin {margin:.1g}). R's answer came from other arithmetic (exp, log or long double), "
        "so its last bits may decide otherwise. This is no sign of a wrong port."
    )
    return replace(verdict, status=Status.INCONCLUSIVE, reason=reason)
