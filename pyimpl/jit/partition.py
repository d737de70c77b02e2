"""The stable partition that hands a node's rows to its children."""

from collections.abc import Callable
from typing import Any

from pyimpl.arrays import Array
from pyimpl.jit import step
from pyimpl.jit.lanes import LANES, choose, first_lanes, load, padded
from pyimpl.jit.moves import append, load_within, store_within


def spare_length(n_items: int) -> int:
    return 2 * padded(n_items)


@step
def partition(
    items: Array, spare: Array, sides: Callable[[Any, int, Any], tuple[int, int]], split: Any
) -> tuple[int, int]:
    """Put the left items first and then the right ones, each in order, and return how many there are of each.

    `sides(lanes, first, split)` says which of the sixteen items from `first` go left, and which right. Lanes past the
    last item hold 0. An item that goes neither way is overwritten.
    """
    middle = len(items) + LANES
    n_left, end = 0, middle
    for first in range(0, len(items), LANES):
        own, present = load_within(items, first), first_lanes(len(items) - first)
        left, right = sides(own, first, split)
        n_left, end = append(spare, n_left, own, left & present), append(spare, end, own, right & present)
    placed = items[: n_left + end - middle]
    for first in range(0, len(placed), LANES):
        are_left = first_lanes(n_left - first)
        store_within(placed, first, choose(are_left, load(spare, first), load(spare, middle - n_left + first)))
    return n_left, end - middle
