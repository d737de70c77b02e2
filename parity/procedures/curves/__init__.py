"""Kaplan-Meier, Nelson-Aalen and the log-rank test."""

from parity.procedures.usage import SURVIVAL_ROLES, Usage

USAGE = {
    "survival-curve": Usage("survfit", SURVIVAL_ROLES),
    "logrank": Usage("survdiff", SURVIVAL_ROLES, inputs={"group": ("COLUMN", "the groups to test")}),
}
