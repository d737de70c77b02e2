"""How `parity compare` offers each procedure. --help reads it, so no folder's __init__ may load numpy."""

import importlib.util
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from types import ModuleType
from typing import Any

SURVIVAL_ROLES = {"time": "the time to event or to censoring", "event": "whether the event occurred"}
COMPETING_ROLES = SURVIVAL_ROLES | {"event": "0 for censoring, or the cause of the event as 1, 2, ..."}
CLASS_ROLES = {"outcome": "the class of each row"}
NUMBER_ROLES = {"outcome": "the number to predict"}


@dataclass(frozen=True)
class Usage:
    """`roles` are the outcome's columns with their help, and `inputs` any other columns with their metavar and help.

    `example` is a setting to show, if it has any.
    """

    in_r: str
    roles: Mapping[str, str]
    example: str = ""
    inputs: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    is_model: bool = False


@cache
def folders() -> list[ModuleType]:
    """Those of the procedures, which all have a USAGE. Survival comes first."""
    package = importlib.import_module(__package__)
    found = (
        importlib.import_module(each.name)
        for each in pkgutil.iter_modules(package.__path__, f"{__package__}.")
        if each.ispkg
    )
    own = [folder for folder in found if hasattr(folder, "USAGE")]
    return sorted(own, key=lambda folder: all(usage.roles != SURVIVAL_ROLES for usage in folder.USAGE.values()))


def usages() -> dict[str, Usage]:
    return {name: usage for folder in folders() for name, usage in folder.USAGE.items()}


def modules_named(name: str) -> list[ModuleType]:
    """That module of every folder that has one."""
    names = (f"{folder.__name__}.{name}" for folder in folders())
    return [importlib.import_module(each) for each in names if importlib.util.find_spec(each)]


def gathered(module: str, table: str) -> dict[Any, Any]:
    """One dictionary from those of that name in each folder's module."""
    return {key: value for each in modules_named(module) for key, value in getattr(each, table, {}).items()}
