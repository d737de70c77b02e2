"""Survival forests and single survival trees."""

from parity.procedures.usage import SURVIVAL_ROLES, Usage

USAGE = {
    "forest": Usage("rfsrc", SURVIVAL_ROLES, "ntree=100", is_model=True),
    "survival-tree": Usage("one rfsrc tree on all rows", SURVIVAL_ROLES, "nodesize=5", is_model=True),
    "forest-brier": Usage("pec or get.brier.survival on a forest", SURVIVAL_ROLES, "convention=randomForestSRC"),
}
