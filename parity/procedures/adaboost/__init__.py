"""AdaBoost."""

from parity.procedures.usage import CLASS_ROLES, Usage

USAGE = {"adaboost": Usage("ada", CLASS_ROLES, "bag.frac=0.7", is_model=True)}
