"""A quick look at every cut of a node, in whatever order of additions is fastest.

With W the weight of a side and S its weight signed by class, the Gini index and the squared error both
fall in proportion to the gain S_low^2 / W_low + S_high^2 / W_high - S^2 / W.
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.boost.layout import Data, Entries
from pyimpl.boost.order import rank_of, row_of
from pyimpl.jit import routine, step
from pyimpl.jit.lanes import add_four

BIN = 4  # weight, signed weight, rows, and padding

# R's sums are so rough on a side this light, as a share of the margin, that it might find any gain there.
_WEIGHTLESS = 0.01

_STRIDE = 16  # sorted rows that are passed over together when no cut among them can lead

LEAD = np.dtype(
    [
        ("margin", np.float64),  # gains closer than this are a close call. Infinite when the screen is not used
        ("detail", np.int64),  # how much of this node is worked out exactly
        ("best", np.float64),
        ("second", np.float64),
        ("variable", np.int64),
        ("below", np.int64),  # the ranks of the values on either side of the best cut
        ("above", np.int64),
        ("low_is_left", np.bool_),
    ],
    align=True,
)


class Screen(NamedTuple):
    signed: Floats  # each row's weight times its class
    histograms: Floats  # depths x sides x bins
    top_gain: Floats  # per predictor, if near the lead when it was seen; infinite where the screen cannot tell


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
    for at in range(len(data.parts)):
        amounts = joint[BIN * at], joint[BIN * at + 1], joint[BIN * at + 2], 0.0
        for k in range(data.parts.shape[1] if amounts[2] else 0):
            add_four(histogram, data.parts[at, k], amounts)


@step
def note_gain(lead: np.void, top_gain: Floats, variable: int, gain: float) -> bool:
    """Returns whether this is the best so far."""
    top_gain[variable] = max(top_gain[variable], gain)
    lead["second"] = max(lead["second"], min(gain, lead["best"]))
    if not gain > lead["best"]:
        return False
    lead["best"], lead["variable"] = gain, variable
    return True


@step
def _lean(weight: float, signed: float, low_weight: float, low_signed: float) -> tuple[float, float]:
    """The gain is the square of the first over the second. The first is negative if the low side goes left."""
    return low_signed - (signed / weight) * low_weight, low_weight * (weight - low_weight) * (1 / weight)


@step
def _note_cut(
    lead: np.void, top_gain: Floats, variable: int, below: int, above: int, lean: float, scale: float
) -> None:
    if scale > 0 and note_gain(lead, top_gain, variable, lean * lean / scale):
        lead["below"], lead["above"], lead["low_is_left"] = below, above, lean < 0


@step
def screen_bins(histogram: Floats, variable: int, minbucket: int, lead: np.void, top_gain: Floats) -> None:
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
        lean, scale = _lean(weight, signed, low_weight, low_signed)
        is_weightless = min(low_weight, weight - low_weight) < _WEIGHTLESS * lead["margin"]
        is_cut = (histogram[BIN * rank + 2] > 0) & (minbucket <= n_low) & (n_low <= n - max(minbucket, 1))
        if is_cut & (is_weightless | (lean * lean >= (lead["best"] - lead["margin"]) * scale)):
            above = rank + 1
            while not histogram[BIN * above + 2]:
                above += 1
            _note_cut(lead, top_gain, variable, rank, above, lean, scale)
            top_gain[variable] = np.inf if is_weightless else top_gain[variable]


@step
def screen_rows(
    entries: Entries,
    weight: float,
    signed: float,
    of_row: Floats,
    variable: int,
    minbucket: int,
    lead: np.void,
    top_gain: Floats,
) -> None:
    """`entries` are a node's rows in ascending order, and `weight` and `signed` their totals."""
    edge = max(minbucket, 1)
    if len(entries) < 2 * edge:
        return
    low_weight = low_signed = high_weight = 0.0
    for i in range(edge):
        own = of_row[row_of(entries[i])]
        low_weight, low_signed = low_weight + abs(own), low_signed + own
        high_weight += abs(of_row[row_of(entries[len(entries) - 1 - i])])
    if min(low_weight, high_weight) < _WEIGHTLESS * lead["margin"]:
        top_gain[variable] = np.inf
    inner = entries[edge - 1 : len(entries) - edge + 1]
    for first in range(1, len(inner), _STRIDE):
        stretch = inner[first - 1 : first + _STRIDE]
        more_weight = more_signed = 0.0
        for i in range(1, len(stretch)):
            own = of_row[row_of(stretch[i])]
            more_weight, more_signed = more_weight + abs(own), more_signed + own
        before = _lean(weight, signed, low_weight, low_signed)
        after = _lean(weight, signed, low_weight + more_weight, low_signed + more_signed)
        # On the way the lean cannot stray further than this, and the scale is least at one end.
        reach = (abs(before[0]) + abs(after[0]) + more_weight * (1 + abs(signed / weight))) / 2
        if reach * reach >= (lead["best"] - lead["margin"]) * min(before[1], after[1]):
            _walk(stretch, weight, signed, low_weight, low_signed, of_row, variable, lead, top_gain)
        low_weight, low_signed = low_weight + more_weight, low_signed + more_signed


@step
def _walk(
    stretch: Entries,
    weight: float,
    signed: float,
    low_weight: float,
    low_signed: float,
    of_row: Floats,
    variable: int,
    lead: np.void,
    top_gain: Floats,
) -> None:
    """Look at the cut after each entry but the last. The low side starts with the first."""
    needed = lead["best"] - lead["margin"]
    for i in range(1, len(stretch)):
        lean, scale = _lean(weight, signed, low_weight, low_signed)
        if lean * lean >= needed * scale and rank_of(stretch[i - 1]) != rank_of(stretch[i]):
            _note_cut(lead, top_gain, variable, int(rank_of(stretch[i - 1])), int(rank_of(stretch[i])), lean, scale)
            needed = lead["best"] - lead["margin"]
        own = of_row[row_of(stretch[i])]
        low_weight, low_signed = low_weight + abs(own), low_signed + own
