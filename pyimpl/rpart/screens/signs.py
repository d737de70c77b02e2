"""The screen for a response of -1 and 1. It looks at every cut of a node, adding up in whatever order is fastest.

With W the weight of a side and S its weight signed by class, the Gini index and the squared error both
fall in proportion to the gain S_low^2 / W_low + S_high^2 / W_high - S^2 / W.
See docs/internals/rpart.md, "The screen of signs".
"""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Floats, Indices, Ints
from pyimpl.jit import routine, step
from pyimpl.jit.lanes import add_four
from pyimpl.rpart.candidates import NEGLIGIBLE
from pyimpl.rpart.layout import ANOVA, PRESORTED, Data, Response
from pyimpl.rpart.screens import note_gain, subtract

BIN = 4  # weight, signed weight, rows, and padding

# R's sums are so rough on a side this light, as a share of the margin, that it might find any gain there.
_WEIGHTLESS = 0.01

_STRIDE = 16  # sorted rows that are passed over together when no cut among them can be the best


class SignScreen(NamedTuple):
    sorted_rows: Indices  # all rows by number, and then by each presorted predictor, missing values last
    presorted: Ints  # the predictors that are screened by scanning their sorted rows
    binned: Ints  # and those that are screened by histogram
    bins: Indices  # rows x groups of binned predictors: the place in the histogram of the row's values
    bin_starts: Ints  # each binned predictor's last bin is for missing values
    joint_parts: Indices  # for each joint bin, which follow the rest: the places of the bins that it adds to
    distinct: Floats  # the values that the ranks stand for
    distinct_starts: Ints
    histograms: Floats  # depths x sides x bins

    def begin_screen(self, response: Response, minbucket: int, members: Indices, search: np.void) -> None:
        total, lightest = 0.0, np.inf
        for i in range(len(members)):
            weight = response.weight[members[i]]
            total, lightest = total + weight, min(lightest, weight)
        # It would count rows of no weight, and knows nothing of anova's cut with an empty side.
        applies = lightest > 0 and (minbucket > 0 or response.method != ANOVA)
        search["margin"], search["most_levels"] = max(1e-10, 1e-15 * len(members)) * total if applies else np.inf, 2
        if applies:
            _fill_histogram(self, response.signed, members, self.histograms[0, 0])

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
    ) -> bool:
        if node["risk"] == 0 and 2.2e-16 * node["size"] * node["weight"] < NEGLIGIBLE * search["largest"]:
            return False  # a pure node can improve only by rounding
        search["to_gain"] = node["risk"] if response.method == ANOVA else 2.0
        histogram, row_signed = self.histograms[node["depth"], branch], response.signed
        for variable in range(len(top_gain)):
            if data.n_levels[variable] > 2:
                top_gain[variable] = np.inf
        for k in range(len(self.binned)):
            bins = histogram[BIN * self.bin_starts[k] : BIN * self.bin_starts[k + 1]]
            _screen_bins(bins, node, self.binned[k], minbucket, search, top_gain)
        for k in range(len(self.presorted)):
            variable, rows = self.presorted[k], lists[PRESORTED + k, start:]
            n, weight, signed = node["size"], node["weight"], search["signed"]
            while n and not np.isfinite(data.values[variable, rows[n - 1]]):
                n -= 1
                own = row_signed[rows[n]]
                weight, signed = weight - abs(own), signed - own
            _screen_rows(
                rows[:n], weight, signed, row_signed, data.ranks[variable], variable, minbucket, search, top_gain
            )
        if search["variable"] >= 0:
            values = self.distinct[self.distinct_starts[search["variable"]] :]
            search["low_value"], search["high_value"] = values[search["below"]], values[search["above"]]
        return True

    def divide_screen(
        self, response: Response, left: Indices, right: Indices, has_all: bool, depth: int, branch: int
    ) -> None:
        smaller = int(len(right) < len(left))
        own, other = self.histograms[depth, smaller], self.histograms[depth, 1 - smaller]
        _fill_histogram(self, response.signed, right if smaller else left, own)
        if has_all:
            subtract(self.histograms[depth - 1, branch], own, other)
        else:
            _fill_histogram(self, response.signed, left if smaller else right, other)


@routine
def _fill_histogram(screen: SignScreen, signed: Floats, members: Indices, histogram: Floats) -> None:
    for i in range(len(histogram)):
        histogram[i] = 0.0
    for i in range(len(members)):
        row = members[i]
        bins, amounts = screen.bins[row], (abs(signed[row]), signed[row], 1.0, 0.0)
        for k in range(len(bins)):
            add_four(histogram, bins[k], amounts)
    joint = histogram[BIN * (screen.bin_starts[-1] + 1) :]
    for at in range(len(screen.joint_parts)):
        amounts = joint[BIN * at], joint[BIN * at + 1], joint[BIN * at + 2], 0.0
        for k in range(screen.joint_parts.shape[1] if amounts[2] else 0):
            add_four(histogram, screen.joint_parts[at, k], amounts)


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
def _screen_bins(
    histogram: Floats, node: np.void, variable: int, minbucket: int, search: np.void, top_gain: Floats
) -> None:
    n_bins = len(histogram) // BIN - 1
    missing, needed, least = (
        histogram[BIN * n_bins :],
        search["best"] - search["margin"],
        _WEIGHTLESS * search["margin"],
    )
    weight, signed, n = node["weight"] - missing[0], search["signed"] - missing[1], node["size"] - missing[2]
    low_weight = low_signed = n_low = 0.0
    for rank in range(n_bins - 1):
        low_weight, low_signed = low_weight + histogram[BIN * rank], low_signed + histogram[BIN * rank + 1]
        n_low += histogram[BIN * rank + 2]
        contrast, scale = _contrast(weight, signed, low_weight, low_signed)
        is_weightless = min(low_weight, weight - low_weight) < least
        if not (is_weightless or contrast * contrast >= needed * scale):
            continue
        if histogram[BIN * rank + 2] and minbucket <= n_low <= n - max(minbucket, 1):
            above = rank + 1
            while not histogram[BIN * above + 2]:
                above += 1
            _note_cut(search, top_gain, variable, rank, above, contrast, scale)
            top_gain[variable] = np.inf if is_weightless else top_gain[variable]
            needed = search["best"] - search["margin"]


@step
def _screen_rows(
    rows: Indices,
    weight: float,
    signed: float,
    row_signed: Floats,
    ranks: Indices,
    variable: int,
    minbucket: int,
    search: np.void,
    top_gain: Floats,
) -> None:
    """`rows` are a node's rows in ascending order, and `weight` and `signed` their totals."""
    edge = max(minbucket, 1)
    if len(rows) < 2 * edge:
        return
    low_weight = low_signed = high_weight = 0.0
    for i in range(edge):
        own = row_signed[rows[i]]
        low_weight, low_signed = low_weight + abs(own), low_signed + own
        high_weight += abs(row_signed[rows[len(rows) - 1 - i]])
    if min(low_weight, high_weight) < _WEIGHTLESS * search["margin"]:
        top_gain[variable] = np.inf
    inner = rows[edge - 1 : len(rows) - edge + 1]
    for first in range(1, len(inner), _STRIDE):
        stretch = inner[first - 1 : first + _STRIDE]
        more_weight = more_signed = 0.0
        for i in range(1, len(stretch)):
            own = row_signed[stretch[i]]
            more_weight, more_signed = more_weight + abs(own), more_signed + own
        before = _contrast(weight, signed, low_weight, low_signed)
        after = _contrast(weight, signed, low_weight + more_weight, low_signed + more_signed)
        # Within the stretch the contrast cannot exceed this, and the scale is least at one end.
        bound = (abs(before[0]) + abs(after[0]) + more_weight * (1 + abs(signed / weight))) / 2
        if bound * bound >= (search["best"] - search["margin"]) * min(before[1], after[1]):
            _screen_stretch(
                stretch, weight, signed, low_weight, low_signed, row_signed, ranks, variable, search, top_gain
            )
        low_weight, low_signed = low_weight + more_weight, low_signed + more_signed


@step
def _screen_stretch(
    stretch: Indices,
    weight: float,
    signed: float,
    low_weight: float,
    low_signed: float,
    row_signed: Floats,
    ranks: Indices,
    variable: int,
    search: np.void,
    top_gain: Floats,
) -> None:
    """Look at the cut after each row but the last. The low side starts with the first."""
    needed = search["best"] - search["margin"]
    for i in range(1, len(stretch)):
        contrast, scale = _contrast(weight, signed, low_weight, low_signed)
        if contrast * contrast >= needed * scale and ranks[stretch[i - 1]] != ranks[stretch[i]]:
            _note_cut(search, top_gain, variable, int(ranks[stretch[i - 1]]), int(ranks[stretch[i]]), contrast, scale)
            needed = search["best"] - search["margin"]
        own = row_signed[stretch[i]]
        low_weight, low_signed = low_weight + abs(own), low_signed + own
