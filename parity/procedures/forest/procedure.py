"""The procedures against randomForestSRC. shared.py describes their data and arguments."""

from dataclasses import replace
from functools import partial

from parity.procedures.forest import classification, competing, regression, releases, survival
from parity.procedures.forest.builds import follow
from parity.procedures.forest.survival import FOREST, SURVIVAL_TREE

__all__ = ["FOREST", "PROCEDURES", "SURVIVAL_TREE"]

PROCEDURES = tuple(
    replace(each, follow=partial(follow, each.fits in (FOREST, SURVIVAL_TREE)))
    for each in (
        *survival.PROCEDURES,
        competing.PROCEDURE,
        regression.PROCEDURE,
        classification.PROCEDURE,
        releases.PROCEDURE,
    )
)
