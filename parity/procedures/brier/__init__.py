"""The Brier score."""

from parity.procedures.usage import SURVIVAL_ROLES, Usage

_CURVES = {
    "survival": ("COLUMN,...", "predicted survival, one column for each time; * is a wildcard"),
    "times": ("TIME,...", "the columns' times (default: the number in each name)"),
}

USAGE = {"brier": Usage("pec or get.brier.survival", SURVIVAL_ROLES, "convention=pec-cox", _CURVES)}
