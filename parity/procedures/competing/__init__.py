"""The cumulative incidence of a cause among several, and its Brier score and C-index."""

from parity.procedures.usage import COMPETING_ROLES, Usage

_INCIDENCE = {
    "risk": ("COLUMN,...", "the cause's predicted incidence, one column for each time; * is a wildcard"),
    "times": ("TIME,...", "the columns' times (default: the number in each name)"),
}
_RISK = {"risk": ("COLUMN", "the risk of the cause; high means an early event")}

USAGE = {
    "incidence": Usage("survfit or prodlim, on competing risks", COMPETING_ROLES, "cause=2"),
    "competing-brier": Usage("pec, on competing risks", COMPETING_ROLES, "cause=2", _INCIDENCE),
    "competing-concordance": Usage("pec::cindex, on competing risks", COMPETING_ROLES, "cause=2", _RISK),
}
