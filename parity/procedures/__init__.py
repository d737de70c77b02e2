"""The named computations. A module in this folder adds some by listing them in its PROCEDURES."""

import importlib
import pkgutil

from parity.procedures.base import Procedure

BY_NAME: dict[str, Procedure] = {
    procedure.name: procedure
    for module in pkgutil.iter_modules(__path__)
    for procedure in getattr(importlib.import_module(f"{__name__}.{module.name}"), "PROCEDURES", ())
}
