"""What the statistical judge allows."""

import math
import re
from collections.abc import Mapping
from typing import Any

from parity.errors import InputError
from parity.ground.settings import known_settings
from parity.procedures.registry import OUTCOMES

MARGINS = {name: margin for kind in OUTCOMES for name, margin in kind.margins.items()} | {"error": 0.02}
# These are multiples of R's own spread from seed to seed.
MARGINS |= {"per_row": 0.5, "per_figure": 1.0, "spread": 0.3, "worst_row": 2.0, "worst_time": 1.0}
MOST_SEEDS = 160
_SEEDS = range(5, 1001)


def key_of(measure: str) -> str:
    return re.sub("[- ]", "_", measure.partition(" for ")[0].lower())


def checked_margins(changes: Mapping[str, Any], seeds: int) -> dict[str, float]:
    if seeds not in _SEEDS:
        raise InputError(f"The judge needs from {_SEEDS[0]} to {_SEEDS[-1]:,} seeds, not {seeds}.")
    margins = MARGINS | known_settings(changes, MARGINS)
    for name, margin in margins.items():
        if not (isinstance(margin, int | float) and 0 < margin < math.inf):
            raise InputError(f"The margin {name} must be a number above 0, not {margin!r}.")
    return margins
