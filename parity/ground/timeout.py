"""The check of --timeout. It loads no numpy, so that `parity trace` can start R at once."""

import math

from parity.errors import InputError


def checked_timeout(seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds < math.inf:
        raise InputError("--timeout needs a number of seconds above 0.")
    return seconds
