"""Every procedure, model and kind of outcome."""

from parity.procedures.base import Procedure
from parity.procedures.model import Model, OutcomeKind
from parity.procedures.usage import modules_named

BY_NAME: dict[str, Procedure] = {each.name: each for module in modules_named("procedure") for each in module.PROCEDURES}
MODELS: dict[str, Model] = {name: procedure.model for name, procedure in BY_NAME.items() if procedure.model}
OUTCOMES: list[OutcomeKind] = list({model.outcome.name: model.outcome for model in MODELS.values()}.values())
