"""Quick searches that find a node's split without rpart's exact scans, or say which predictors need one.

A screen is a named tuple with the three methods declared here. See docs/internals/rpart.md, "Screens".
"""

from typing import Any, Protocol

import numpy as np

from pyimpl.arrays import Floats, Indices
from pyimpl.jit import method, step
from pyimpl.jit.lanes import LANES, load, store
from pyimpl.rpart.layout import Data, Response

# The state of the search for a node's split.
SEARCH = np.dtype(
    [
        ("margin", np.float64),  # gains closer than this are a near tie. Infinite when the screen is not used
        ("most_levels", np.int64),  # of a factor whose gain the screen finds. For the others it gives a bound
        ("detail", np.int64),  # how much of this node is worked out exactly
        ("signed", np.float64),  # the node's sum of `Response.signed`
        ("largest", np.float64),  # the largest `improve` so far
        ("to_gain", np.float64),  # what turns an `improve` into a gain
        ("best", np.float64),
        ("second", np.float64),
        ("variable", np.int64),
        ("below", np.int64),  # where the screen finds the values on either side of the best cut
        ("above", np.int64),
        ("low_value", np.float64),
        ("high_value", np.float64),
        ("low_is_left", np.bool_),
    ],
    align=True,
)


class Screen(Protocol):
    @property
    def sorted_rows(self) -> Indices:
        """The lists that the grower divides among the nodes for it. The first has all rows by number."""

    @method
    def begin_screen(self, response: Response, minbucket: int, members: Indices, search: np.void) -> None:
        """Set the search's `margin` and `most_levels` for a tree on these rows."""

    @method
    def screen_node(
        self,
        data: Data,
        response: Response,
        minbucket: int,
        lists: Indices,
        start: int,
        branch: int,
        node: np.void,
        search: np.void,
        top_gain: Floats,
    ) -> Any:
        """Note each gain within a margin of the best, and give an infinite `top_gain` where it cannot tell.

        Returns whether the node might be split.
        """

    @method
    def divide_screen(
        self, response: Response, left: Indices, right: Indices, has_all: bool, depth: int, branch: int
    ) -> None:
        """Get ready for the children, which are at `depth`. Unless they have all its rows, some stayed in the node."""


@step
def note_gain(search: np.void, top_gain: Floats, variable: int, gain: float) -> bool:
    """Returns whether this is the best so far."""
    top_gain[variable] = max(top_gain[variable], gain)
    search["second"] = max(search["second"], min(gain, search["best"]))
    if not gain > search["best"]:
        return False
    search["best"], search["variable"] = gain, variable
    return True


@step
def subtract(parent: Floats, own: Floats, other: Floats) -> None:
    """Their length is a multiple of `LANES`. `other` may be either of the first two."""
    for first in range(0, len(parent), LANES):
        store(other, first, load(parent, first) - load(own, first))
