"""What a procedure is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parity.case import Case, Outputs
from parity.output import Axis as Axis
from parity.output import Output as Output
from parity.procedures.model import Model


@dataclass(frozen=True)
class Procedure:
    """A computation in both languages.

    The R side is the function `r_function(data, arguments)` in `r_script`. It returns the outputs that apply
    to the case, and the `call` it made. The Python side is `python(case, r_defects)`.
    `diagnose(case, r_outputs, other_outputs)` gives the notes for a verdict of "differs".
    """

    name: str
    r_script: str
    r_function: str
    r_packages: tuple[str, ...]
    python: Callable[[Case, bool], Mapping[str, Any]]
    outputs: tuple[Output, ...]
    diagnose: Callable[[Case, Outputs, Outputs], tuple[str, ...]] | None = None
    r_helpers: tuple[str, ...] = ()  # other procedures' scripts, whose functions it calls
    model: Model | None = None

    @property
    def r_scripts(self) -> list[Path]:
        return [Path(__file__).with_name(name) for name in ("base.R", *self.r_helpers, self.r_script)]


def counted(noun: str) -> Axis:
    return lambda index, outputs: f"{noun} {index + 1}"


def named(*names: str) -> Axis:
    return lambda index, outputs: names[index]


def labelled(noun: str, output: str) -> Axis:
    """Positions are named by the values of another output."""
    return lambda index, outputs: f"{noun} {outputs[output][index]:.15g}"


ROW = counted("row")
NEW_ROW = counted("new row")
CURVE_ROW = labelled("row", "curve_rows")
TIME = labelled("time", "times")
