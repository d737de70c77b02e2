"""randomForestSRC's forests of every family, and single survival trees."""

from parity.procedures.usage import CLASS_ROLES, COMPETING_ROLES, NUMBER_ROLES, SURVIVAL_ROLES, Usage

USAGE = {
    "forest": Usage("rfsrc", SURVIVAL_ROLES, "ntree=100", is_model=True),
    "survival-tree": Usage("one rfsrc tree on all rows", SURVIVAL_ROLES, "nodesize=5", is_model=True),
    "forest-brier": Usage("pec or get.brier.survival on a forest", SURVIVAL_ROLES, "convention=randomForestSRC"),
    "competing-forest": Usage("rfsrc on competing risks", COMPETING_ROLES, "cause=1", is_model=True),
    "regression-forest": Usage("rfsrc on a numeric outcome", NUMBER_ROLES, "ntree=100", is_model=True),
    "classification-forest": Usage("rfsrc on classes", CLASS_ROLES, "ntree=100", is_model=True),
}
