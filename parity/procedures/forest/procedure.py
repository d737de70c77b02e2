"""The procedures against randomForestSRC. shared.py describes their data and arguments."""

from parity.procedures.forest import classification, competing, regression, survival
from parity.procedures.forest.survival import FOREST, SURVIVAL_TREE

__all__ = ["FOREST", "PROCEDURES", "SURVIVAL_TREE"]

PROCEDURES = (*survival.PROCEDURES, competing.PROCEDURE, regression.PROCEDURE, classification.PROCEDURE)
