"""The named computations. A module in this folder adds some by listing them in its PROCEDURES."""

import importlib
import pkgutil

from parity.procedures.base import Procedure
from parity.procedures.model import Model

BY_NAME: dict[str, Procedure] = {
    procedure.name: procedure
    for module in pkgutil.iter_modules(__path__)
    for procedure in getattr(importlib.import_module(f"{__name__}.{module.name}"), "PROCEDURES", ())
}
MODELS: dict[str, Model] = {name: procedure.model for name, procedure in BY_NAME.items() if procedure.model}
