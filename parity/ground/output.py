"""One result that is compared with R's, and how."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from parity.ground.case import Outputs
from parity.ground.tolerances import Tolerance

# Names a position along one axis of an output, given R's outputs. Positions are shown from 1, as in R.
Axis = Callable[[int, Outputs], str]


class Scale(Enum):
    """What an output's values are. That decides which of them are impossible, and how they are set beside R's."""

    SURVIVAL = auto()  # a curve for each row, on the grid `times`
    HAZARD = auto()  # likewise, and cumulative
    INCIDENCE = auto()  # a curve for each row and cause, as rows x times x causes. A hazard may have causes too
    PROBABILITY = auto()  # of each class
    LABEL = auto()
    ERROR_RATE = auto()
    NUMBER = auto()
    FIXED = auto()  # the same on every seed
    DRAWS = auto()  # how often each tree drew each row


@dataclass(frozen=True)
class Output:
    """`show` turns a row of a table into text. `has_defect` marks a figure that R can get wrong.

    `margin` says how close the call was at the first row that differs, given both sides' outputs.
    `moment` says when a row was made, for the outputs of a loop in which each round builds on the last.
    An output with a `scale` can be judged statistically, unless it is `by_node`: other seeds grow other nodes.
    `is_bookkeeping` marks one that serves only our own jobs, and is never asked of a candidate.
    """

    name: str
    tolerance: Tolerance
    axes: tuple[Axis, ...] = ()
    show: Callable[[Any], str] | None = None
    has_defect: bool = False
    margin: Callable[[int, Outputs, Outputs], float] | None = None
    moment: Callable[[int, Outputs], tuple[int, ...]] | None = None
    scale: Scale | None = None
    by_node: bool = False
    is_bookkeeping: bool = False

    @property
    def quantity(self) -> str:
        """Mortality is one quantity, whichever rows it is for."""
        return self.name.removeprefix("new_").removeprefix("oob_").removeprefix("halfway_")

    @property
    def is_curve(self) -> bool:
        return self.scale in (Scale.SURVIVAL, Scale.HAZARD, Scale.INCIDENCE)

    @property
    def can_be_ranked(self) -> bool:
        """A probability or a rate has only one meaning, so no candidate can define it otherwise."""
        return self.scale in (Scale.NUMBER, Scale.HAZARD) and not self.by_node
