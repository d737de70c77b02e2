"""The table of predicted against true classes, and its rates."""

from parity.procedures.usage import CLASS_ROLES, Usage

_PREDICTED = {"predicted": ("COLUMN", "the predicted class")}

USAGE = {"classification-table": Usage("table and binom.test", CLASS_ROLES, "confidence=0.9", _PREDICTED)}
