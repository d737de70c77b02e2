"""Cox's proportional hazards model."""

from parity.procedures.usage import SURVIVAL_ROLES, Usage

USAGE = {"cox": Usage("coxph", SURVIVAL_ROLES, "ties=breslow", is_model=True)}
