"""Kaplan-Meier, Nelson-Aalen and the log-rank test."""

from parity.procedures.usage import SURVIVAL_ROLES, Usage

USAGE = {
    "survival-curve": Usage("survfit", SURVIVAL_ROLES, "conf.type=log-log"),
    "logrank": Usage("survdiff", SURVIVAL_ROLES, "strata=site", {"group": ("COLUMN", "the groups to test")}),
}
