"""What the statistical judge allows, and the options that change it."""

import math
import re
from argparse import ArgumentParser
from collections.abc import Mapping
from typing import Any

from parity.errors import InputError
from parity.options.settings import known_settings

MARGINS = {"c_index": 0.02, "ibs": 0.01, "error": 0.02, "sensitivity": 0.05, "specificity": 0.05}
# These are multiples of R's own spread from seed to seed.
MARGINS |= {"per_row": 0.5, "per_figure": 1.0, "spread": 0.3, "worst_row": 2.0, "worst_time": 1.0}
MOST_SEEDS = 160
_SEEDS = range(5, 1001)


def add_judge(command: ArgumentParser) -> None:
    defaults = ", ".join(f"{name}={margin}" for name, margin in MARGINS.items())
    command.add_argument("--exact", action="store_true", help="demand R's very model; never judge statistically")
    command.add_argument(
        "--by-rank",
        action="append",
        default=[],
        metavar="OUTPUT,...",
        help="the candidate defines this otherwise than R, as a risk score for mortality; judge its ranks",
    )
    command.add_argument(
        "--margin", action="append", default=[], metavar="NAME=VALUE", help=f"change a margin of {defaults}"
    )
    command.add_argument(
        "--seeds", type=int, default=MOST_SEEDS, metavar="N", help="the most seeds on each side (%(default)s)"
    )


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
