"""One result that is compared with R's, and how."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from parity.case import Outputs
from parity.tolerances import Tolerance

# Names a position along one axis of an output, given R's outputs. Positions are shown from 1, as in R.
Axis = Callable[[int, Outputs], str]


@dataclass(frozen=True)
class Output:
    """`show` turns a row of a table into text. `has_defect` marks a figure that R can get wrong.

    `margin` says how close the call was at the first row that differs, given both sides' outputs.
    `moment` says when a row was made, for the outputs of a loop in which each round builds on the last.
    """

    name: str
    tolerance: Tolerance
    axes: tuple[Axis, ...] = ()
    show: Callable[[Any], str] | None = None
    has_defect: bool = False
    margin: Callable[[int, Outputs, Outputs], float] | None = None
    moment: Callable[[int, Outputs], tuple[int, ...]] | None = None
