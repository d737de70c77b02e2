"""The C-index."""

from parity.procedures.usage import SURVIVAL_ROLES, Usage

_RISK = {"risk": ("COLUMN", "the risk score; high means an early event")}

USAGE = {"concordance": Usage("concordance, get.cindex or pec::cindex", SURVIVAL_ROLES, "convention=uno", _RISK)}
