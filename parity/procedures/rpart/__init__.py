"""rpart's trees for survival, numbers and classes."""

from parity.procedures.usage import CLASS_ROLES, NUMBER_ROLES, SURVIVAL_ROLES, Usage

USAGE = {
    "rpart-survival": Usage("rpart on a survival outcome", SURVIVAL_ROLES, "cp=0.02", is_model=True),
    "rpart-regression": Usage("rpart on a numeric outcome", NUMBER_ROLES, "cp=0.02", is_model=True),
    "rpart-classification": Usage("rpart on classes", CLASS_ROLES, "split=information", is_model=True),
}
