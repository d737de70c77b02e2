"""A quick look at every cut of a node, in whatever order of additions is fastest.

With W the weight of a side and S its weight signed by class, the Gini index and the squared error both
fall in proportion to the gain S_low^2 / W_low + S_high^2 / W_high - S^2 / W.
See docs/internals/rpart.md, "The screen".
"""

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.jit import routine, step
from pyimpl.jit.lanes import add_four
from pyimpl.rpart.layout import Data, Entries
from pyimpl.rpart.order import rank_of, row_of

BIN = 4  # weight, signed weight, rows, and padding

# R's sums are so rough on a side this light, as a share of the margin, that it might find any gain there.
_WEIGHTLESS = 0.01

_STRIDE = 16  # sorted rows that are passed over together when no cut among them can be the best

# The state of the search for a node's split.
SEARCH = np.dtype(
    [
        ("margin", np.float64),  # gains closer than this are a near tie. Infinite when the screen is not used
        ("detail", np.int64),  # how much of this node is worked out exactly
        ("signed", np.float64),  # the node's sum of `Response.signed`
        ("best", np.float64),
        ("second", np.float64),
        ("variable", np.int64),
        ("below", np.int64),  # the ranks of the values on either side of the best cut
        ("above", np.int64),
        ("low_is_left", np.bool_),
    ],
    align=True,
)


@routine
def fill_histogram(data: Data, signed: Floats, members: Entries, histogram: Floats) -> None:
    for i in range(len(histogram)):
        histogram[i] = 0.0
    for i in range(len(members)):
        row = row_of(members[i])
        bins, amounts = data.bins[row], (abs(signed[row]), signed[row], 1.0, 0.0)
        for k in range(len(bins)):
            add_four(histogram, bins[k], amounts)
    joint = histogram[BIN * (data.bin_starts[-1] + 1) :]
    for at in range(len(data.joint_parts)):
        amounts = joint[BIN * at], joint[BIN * at + 1], joint[BIN * at + 2], 0.0
        for k in range(data.joint_parts.shape[1] if amounts[2] else 0):
            add_four(histogram, data.joint_parts[at, k], amounts)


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
def _contrast(weight: float, signed: float, low_weight: float, low_signed: float) -> tuple[float, float]:
    """The gain is the square of the first over the second. The first is negative if the low side goes left."""
    return low_signed - (signed / weight) * low_weight, low_weight * (weight - low_weight) * (1 / weight)


@step
def _note_cut(
    search: np.void, top_gain: Floats, variable: int, below: int, above: int, contrast: float, scale: float
) -> None:
    if scale > 0 and note_gain(search, top_gain, variable, contrast * contrast / scale):
        search["below"], search["above"], search["low_is_left"] = below, above, contrast < 0


@step
def screen_bins(histogram: Floats, variable: int, minbucket: int, search: np.void, top_gain: Floats) -> None:
    n_bins = len(histogram) // BIN - 1
    weight = signed = n = 0.0
    for rank in range(n_bins):
        weight, signed, n = (
            weight + histogram[BIN * rank],
            signed + histogram[BIN * rank + 1],
            n + histogram[BIN * rank + 2],
        )
    low_weight = low_signed = n_low = 0.0
    for rank in range(n_bins - 1):
        low_weight, low_signed = low_weight + histogram[BIN * rank], low_signed + histogram[BIN * rank + 1]
        n_low += histogram[BIN * rank + 2]
        contrast, scale = _contrast(weight, signed, low_weight, low_signed)
        is_weightless = min(low_weight, weight - low_weight) < _WEIGHTLESS * search["margin"]
        is_cut = (histogram[BIN * rank + 2] > 0) & (minbucket <= n_low) & (n_low <= n - max(minbucket, 1))
        if is_cut & (is_weightless | (contrast * contrast >= (search["best"] - search["margin"]) * scale)):
            above = rank + 1
            while not histogram[BIN * above + 2]:
                above += 1
            _note_cut(search, top_gain, variable, rank, above, contrast, scale)
            top_gain[variable] = np.inf if is_weightless else top_gain[variable]


@step
def screen_rows(
    entries: Entries,
    weight: float,
    signed: float,
    row_signed: Floats,
    variable: int,
    minbucket: int,
    search: np.void,
    top_gain: Floats,
) -> None:
    """`entries` are a node's rows in ascending order, and `weight` and `signed` their totals."""
    edge = max(minbucket, 1)
    if len(entries) < 2 * edge:
        return
    low_weight = low_signed = high_weight = 0.0
    for i in range(edge):
        own = row_signed[row_of(entries[i])]
        low_weight, low_signed = low_weight + abs(own), low_signed + own
        high_weight += abs(row_signed[row_of(entries[len(entries) - 1 - i])])
    if min(low_weight, high_weight) < _WEIGHTLESS * search["margin"]:
        top_gain[variable] = np.inf
    inner = entries[edge - 1 : len(entries) - edge + 1]
    for first in range(1, len(inner), _STRIDE):
        stretch = inner[first - 1 : first + _STRIDE]
        more_weight = more_signed = 0.0
        for i in range(1, len(stretch)):
            own = row_signed[row_of(stretch[i])]
            more_weight, more_signed = more_weight + abs(own), more_signed + own
        before = _contrast(weight, signed, low_weight, low_signed)
        after = _contrast(weight, signed, low_weight + more_weight, low_signed + more_signed)
        # Within the stretch the contrast cannot exceed this, and the scale is least at one end.
        bound = (abs(before[0]) + abs(after[0]) + more_weight * (1 + abs(signed / weight))) / 2
        if bound * bound >= (search["best"] - search["margin"]) * min(before[1], after[1]):
            _screen_stretch(stretch, weight, signed, low_weight, low_signed, row_signed, variable, search, top_gain)
        low_weight, low_signed = low_weight + more_weight, low_signed + more_signed


@step
def _screen_stretch(
    stretch: Entries,
    weight: float,
    signed: float,
    low_weight: float,
    low_signed: float,
    row_signed: Floats,
    variable: int,
    search: np.void,
    top_gain: Floats,
) -> None:
    """Look at the cut after each entry but the last. The low side starts with the first."""
    needed = search["best"] - search["margin"]
    for i in range(1, len(stretch)):
        contrast, scale = _contrast(weight, signed, low_weight, low_signed)
        if contrast * contrast >= needed * scale and rank_of(stretch[i - 1]) != rank_of(stretch[i]):
            _note_cut(
                search, top_gain, variable, int(rank_of(stretch[i - 1])), int(rank_of(stretch[i])), contrast, scale
            )
            needed = search["best"] - search["margin"]
        own = row_signed[row_of(stretch[i])]
        low_weight, low_signed = low_weight + abs(own), low_signed + own
