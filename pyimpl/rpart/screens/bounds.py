"""The screen for any outcome. It bounds the gain within each bin of a predictor, and opens only the promising bins.

A row brings a mass, and an amount to each channel. A side's contrast in a channel is its amount, less what its mass
would have at the node's rate. See docs/internals/rpart.md, "The screen of bounds".
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.jit import routine, step
from pyimpl.jit.bits import lowest_bit
from pyimpl.jit.lanes import (
    LANES,
    add_four,
    choose,
    counting_from,
    first_lanes,
    lane_of,
    largest,
    load,
    splat,
    square_roots,
    store,
)
from pyimpl.jit.moves import append, load_within
from pyimpl.jit.prefetching import is_long, prefetch, prefetch_later_row
from pyimpl.rpart.layout import ANOVA, BY_ROW, CLASS, POISSON, Data, Response
from pyimpl.rpart.order import Entries, pack, rank_of, row_of
from pyimpl.rpart.screens import note_gain, subtract

# The columns of the amounts. The rows' omit the last class. After the one channel, anova has the squares, and a rate
# has the overlap: the lesser of a row's events and those expected at the overall rate.
ROWS, MASS, CHANNELS = range(3)

_LAST_STAMP = 255  # a byte keeps the stamps in the cache. After this one they are cleared, and start again
_ENTRIES_PER_LINE = 8  # of the processor's cache


class Limits(NamedTuple):
    """Where rounding may start to decide."""

    margin: float
    lightest: float  # a side's mass
    faintest: float  # a channel's amount
    steepest: float  # a side's rate


class BoundScreen(NamedTuple):
    """A histogram holds running totals. A predictor has a slot before each bin, one after the last, and a spare."""

    sorted_rows: Indices
    method: int
    is_logarithmic: bool
    n_channels: int
    limits: Limits
    overall_rate: float  # of events in all the rows; NaN for the other methods
    least_mass: float  # of a side that has `minbucket` rows
    smallest: int  # a node of fewer rows is quicker scanned exactly
    amounts: Floats  # for each row, padded to a multiple of four
    ascending: Entries  # predictors x rows
    bins: Array  # rows x predictors: the slot after the row's bin, counted from the predictor's first
    first_slots: Ints
    edges: Ints  # per slot: where its bin starts in `ascending`
    is_mixed: Floats  # per slot: 1 if its bin has more than one value, or else 0
    cells: Floats  # slots x amounts, in which rows are added up
    histograms: Floats  # one for each depth, and last that of all the rows; each is amounts x slots
    held: Ints  # depths x sides: which of them a node has
    ceilings: Floats  # per slot: a bound on the gain of any cut before a row of its bin
    rates: Floats  # predictors x channels
    stamps: Array  # a byte per row: the latest node screened in which it took part. The last entry counts those nodes
    opened: Indices  # the places in `ascending` of the node's rows in one bin
    below: Floats  # amounts x those rows: the totals below each

    def begin_screen(self, response: Response, minbucket: int, members: Indices, search: np.void) -> None:
        """A fold's histogram is that of all the rows, less that of the few left out."""
        search["margin"], search["most_levels"] = self.limits.margin, 0
        root, of_all, rows = self.histograms[0], self.histograms[-1], self.sorted_rows[0]
        if not self.stamps[-1]:
            _fill(self, rows, of_all)
        stamp, count = _stamp(self, response.weight, members), 0
        for first in range(0, len(rows), LANES):
            are_out = (load_within(self.stamps, first) != stamp) & first_lanes(len(rows) - first)
            count = append(self.opened, count, counting_from(first), are_out)
        _fill(self, self.opened[:count], root)
        subtract(of_all.reshape(-1), root.reshape(-1), root.reshape(-1))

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
        search["to_gain"] = node["risk"] if self.method == ANOVA else 1.0 if self.method == CLASS else 0.5
        if node["size"] < self.smallest:
            for variable in range(len(top_gain)):
                top_gain[variable] = np.inf
        else:
            members = lists[BY_ROW, start : start + node["size"]]
            histogram = self.histograms[self.held[node["depth"], branch]]
            _search(self, data, response.weight, max(minbucket, 1), members, histogram, search, top_gain)
        return True

    def divide_screen(
        self, response: Response, left: Indices, right: Indices, has_all: bool, depth: int, branch: int
    ) -> None:
        """The larger child takes over its parent's histogram, which keeps fewer of them in the cache."""
        if max(len(left), len(right)) >= self.smallest:
            smaller, parent = int(len(right) < len(left)), self.held[depth - 1, branch]
            self.held[depth, smaller], self.held[depth, 1 - smaller] = depth, parent
            own, other = self.histograms[depth], self.histograms[parent]
            _fill(self, right if smaller else left, own)
            if has_all:
                subtract(other.reshape(-1), own.reshape(-1), other.reshape(-1))
            else:
                _fill(self, left if smaller else right, other)


@routine
def _fill(screen: BoundScreen, members: Indices, histogram: Floats) -> None:
    width, first_slots, cells = screen.amounts.shape[1], screen.first_slots, screen.cells
    for column in range(0, width, 4):
        for i in range(len(members)):
            prefetch_later_row((screen.bins, screen.amounts), members, i)
            bins, own = screen.bins[members[i]], screen.amounts[members[i], column:]
            four = own[0], own[1], own[2], own[3]
            for variable in range(len(bins)):
                add_four(cells, 4 * (first_slots[variable] + bins[variable]), four)
        a, b, c, d = histogram[column], histogram[column + 1], histogram[column + 2], histogram[column + 3]
        for variable in range(len(first_slots) - 1):
            four = 0.0, 0.0, 0.0, 0.0
            for slot in range(np.uint64(first_slots[variable]), np.uint64(first_slots[variable + 1])):
                own = cells[slot]
                four = a[slot], b[slot], c[slot], d[slot] = _plus(four, own)
                own[0] = own[1] = own[2] = own[3] = 0.0
        for slot in range(first_slots[-1], len(a)):  # the padding
            a[slot] = b[slot] = c[slot] = d[slot] = 0.0
    _add_last_class(screen, histogram, histogram.shape[1])


@step
def _add_last_class(screen: BoundScreen, totals: Floats, n: int) -> None:
    """It has what the others leave of the mass, in the first `n` columns."""
    last = totals[CHANNELS + screen.n_channels - 1]
    for k in range(screen.n_channels - 1):
        for at in range(0, n, LANES):
            store(last, at, load(last if k else totals[MASS], at) - load(totals[CHANNELS + k], at))


@step
def _stamp(screen: BoundScreen, weight: Floats, members: Indices) -> np.uint8:
    for row in range(len(screen.stamps) if screen.stamps[-1] == _LAST_STAMP else 0):
        screen.stamps[row] = 0
    stamp = screen.stamps[-1] = np.uint8(screen.stamps[-1] + 1)
    for i in range(len(members)):
        screen.stamps[members[i]] = stamp * (weight[members[i]] > 0)
    return stamp


@routine
def _search(
    screen: BoundScreen,
    data: Data,
    weight: Floats,
    minbucket: int,
    members: Indices,
    histogram: Floats,
    search: np.void,
    top_gain: Floats,
) -> None:
    stamps, first_slots, ceilings = screen.stamps, screen.first_slots, screen.ceilings
    stamp = _stamp(screen, weight, members)
    highest, likeliest = splat(-np.inf), splat(np.uint64(0))  # a slot packed with its predictor
    for variable in range(len(top_gain)):
        first, last = first_slots[variable], first_slots[variable + 1] - 2
        total, rates = histogram[:, last], screen.rates[variable]
        for k in range(screen.n_channels):
            is_absent = screen.is_logarithmic and total[CHANNELS + k] <= screen.limits.faintest
            rates[k] = 0.0 if is_absent else total[CHANNELS + k] / total[MASS]
        if data.n_levels[variable]:
            top_gain[variable] = _ceiling_of_levels(screen, histogram, first, last, rates) if last > first else np.inf
            continue
        for slot in range(first, last, LANES):
            own, is_central = _ceilings_of_bins(screen, histogram, slot, last, rates, minbucket)
            store(ceilings, slot, own)
            are_higher = is_central & first_lanes(last - slot) & (own > highest)
            highest = choose(are_higher, own, highest)
            likeliest = choose(are_higher, splat(pack(np.uint32(variable), np.uint32(slot))), likeliest)
    lane = lowest_bit(np.uint64(highest == largest(highest)))
    entry = lane_of(likeliest, lane)
    its_variable, own_slot = int(np.int64(rank_of(entry))), int(np.int64(row_of(entry))) + lane
    for turn in range(-1 if highest > -np.inf else 0, len(top_gain)):
        variable = its_variable if turn < 0 else turn
        first, last = (own_slot, own_slot + 1) if turn < 0 else (first_slots[turn], first_slots[turn + 1] - 2)
        for start in range(first, first if data.n_levels[variable] else last, LANES):
            waiting = first_lanes(last - start)
            while waiting := waiting & ~(load(ceilings, start) < search["best"] - search["margin"]):
                slot = start + lowest_bit(np.uint64(waiting))
                ceilings[slot], waiting = -np.inf, waiting & waiting - 1
                _open_bin(screen, data, variable, slot, minbucket, histogram, search, top_gain)
    if search["variable"] >= 0:
        entries, column = screen.ascending[search["variable"]], data.values[search["variable"]]
        below = search["below"]
        while stamps[row_of(entries[below])] != stamp or not np.isfinite(column[row_of(entries[below])]):
            below -= 1
        search["low_value"] = column[row_of(entries[below])]
        value = column[row_of(entries[search["above"]])]
        search["high_value"] = value if np.isfinite(value) else 0.0  # missing values are sorted among the zeros


@step
def _of_squares(contrast: Any, low_mass: Any, high_mass: Any) -> Any:
    """A channel's gain. This and the next take numbers or lanes."""
    return contrast * contrast * (low_mass + high_mass) / (low_mass * high_mass)


@step
def _of_logarithms(contrast: Any, low: Any, high: Any) -> Any:
    """A close bound on a channel's gain, from the amount that each side expects."""
    below, above = low * (low * 6.0 + contrast * 4.0), high * (high * 6.0 - contrast * 4.0)
    return contrast * contrast * ((low * 3.0 + contrast) * above + (high * 3.0 - contrast) * below) / (below * above)


@step
def _larger(a: Any, b: Any) -> Any:
    return choose(a > b, a, b)


@step
def _in_bins(totals: Floats, slot: int) -> Any:
    return load(totals, slot + 1) - load(totals, slot)


@step
def _ceilings_of_bins(
    screen: BoundScreen, histogram: Floats, slot: int, last: int, rates: Floats, minbucket: int
) -> tuple[Any, int]:
    """For the bins from `slot` on. Also those far from either end, whose bounds show where the best cut may lie."""
    limits, zero = screen.limits, splat(0.0)
    n_rows, total_mass = splat(histogram[ROWS, last]), splat(histogram[MASS, last])
    n_before, n_after = load(histogram[ROWS], slot), load(histogram[ROWS], slot + 1)
    is_mixed = choose(n_after - n_before > 1.0, load(screen.is_mixed, slot), zero)  # one row has one cut
    low_mass, mass = load(histogram[MASS], slot), _in_bins(histogram[MASS], slot) * is_mixed
    high_mass, ceilings = total_mass - low_mass - mass, zero
    least = splat(screen.least_mass)
    least_low, least_high = _larger(low_mass, least), _larger(high_mass, least)
    for k in range(screen.n_channels):
        rate, amount = rates[k], _in_bins(histogram[CHANNELS + k], slot) * is_mixed
        contrast = load(histogram[CHANNELS + k], slot) - low_mass * rate
        if not screen.is_logarithmic:
            travel = amount + (mass - amount * 2.0) * rate
            if screen.method == ANOVA:
                squares = _in_bins(histogram[CHANNELS + 1], slot) * is_mixed
                squares = _larger(squares - (amount * 2.0 - mass * rate) * rate, zero)
                travel = square_roots((mass + limits.lightest) * (squares + limits.margin))
            after = contrast + amount - mass * rate
            reach = (_larger(contrast, zero - contrast) + _larger(after, zero - after) + travel) * 0.5
            ceilings = ceilings + _of_squares(reach, least_low, least_high)
        elif rate:  # the gain is convex, and so greatest at a corner
            overlap = amount * rate
            if screen.method == POISSON:
                overlap = _in_bins(histogram[CHANNELS + 1], slot) * is_mixed * min(rate / screen.overall_rate, 1.0)
            rise, fall = amount - overlap, mass * rate - overlap
            ceilings = ceilings + _larger(
                _of_logarithms(contrast + rise, low_mass * rate, high_mass * rate + fall),
                _of_logarithms(contrast - fall, low_mass * rate + fall, high_mass * rate),
            )
    is_light = (least_low < limits.lightest) | (least_high < limits.lightest)
    most_low = n_before + (n_after - n_before - 1.0) * is_mixed
    has_cut = (n_after > n_before) & (most_low >= minbucket) & (n_rows - n_before >= minbucket)
    is_central = (n_before * 16.0 >= n_rows) & ((n_rows - n_after) * 16.0 >= n_rows)
    return choose(has_cut, choose(is_light, splat(np.inf), ceilings), splat(-np.inf)), is_central


@step
def _divergence(amount: float, expected: float) -> float:
    return amount * math.log(amount / expected) if amount > 0 else 0.0


@step
def _ceiling_of_levels(screen: BoundScreen, histogram: Floats, first: int, last: int, rates: Floats) -> float:
    """No split in two gains more than giving each level a node of its own."""
    ceiling = 0.0
    for slot in range(first, last):
        before, after = histogram[:, slot], histogram[:, slot + 1]
        mass = after[MASS] - before[MASS]
        for k in range(screen.n_channels if after[ROWS] > before[ROWS] else 0):
            amount = after[CHANNELS + k] - before[CHANNELS + k]
            if mass < screen.limits.lightest or amount > screen.limits.steepest * mass:
                return np.inf
            if not screen.is_logarithmic:
                ceiling += np.square(amount - rates[k] * mass) / mass
            elif rates[k]:
                ceiling += _divergence(amount, rates[k] * mass)
    return ceiling


@step
def _open_bin(
    screen: BoundScreen,
    data: Data,
    variable: int,
    slot: int,
    minbucket: int,
    histogram: Floats,
    search: np.void,
    top_gain: Floats,
) -> None:
    """Look at the cut before each of the node's rows in a bin."""
    count, total = _list_bin(screen, data, variable, slot), histogram[:, screen.first_slots[variable + 1] - 2]
    entries, opened, below, rates = screen.ascending[variable], screen.opened, screen.below, screen.rates[variable]
    for i in range(count if is_long(entries) else 0):
        prefetch(screen.amounts, row_of(entries[opened[i]]))
    for column in range(0, screen.amounts.shape[1], 4):
        a, b, c, d = below[column], below[column + 1], below[column + 2], below[column + 3]
        own = histogram[column:, slot]
        four = own[0], own[1], own[2], own[3]
        for i in range(count):
            a[i], b[i], c[i], d[i] = four
            four = _plus(four, screen.amounts[row_of(entries[opened[i]]), column:])
    _add_last_class(screen, below, count)
    for first in range(0, count, LANES):
        n_low, mass, gains = load(below[ROWS], first), load(below[MASS], first), splat(0.0)
        high_mass = splat(total[MASS]) - mass
        for k in range(screen.n_channels):
            contrast = load(below[CHANNELS + k], first) - mass * rates[k]
            if not screen.is_logarithmic:
                gains = gains + _of_squares(contrast, mass, high_mass)
            elif rates[k]:
                gains = gains + _of_logarithms(contrast, mass * rates[k], high_mass * rates[k])
        are_light = (mass < screen.limits.lightest) | (high_mass < screen.limits.lightest)
        waiting = first_lanes(count - first) & (n_low >= minbucket) & (n_low <= total[ROWS] - minbucket)
        while waiting := waiting & (are_light | ~(gains < search["best"] - search["margin"])):
            lane = lowest_bit(np.uint64(waiting))
            i, waiting = first + lane, waiting & waiting - 1
            if i and rank_of(entries[opened[i]]) == rank_of(entries[opened[i - 1]]):
                continue
            if are_light >> lane & 1:
                top_gain[variable] = np.inf
            else:
                _note_cut(screen, variable, int(np.int64(opened[i])), below[:, i], total, search, top_gain)


@step
def _plus(four: tuple[float, float, float, float], amounts: Floats) -> tuple[float, float, float, float]:
    return four[0] + amounts[0], four[1] + amounts[1], four[2] + amounts[2], four[3] + amounts[3]


@step
def _list_bin(screen: BoundScreen, data: Data, variable: int, slot: int) -> int:
    """Fill `opened`, and return its length. A bin of one value has only the cut before its first row."""
    entries, opened, stamp, count = screen.ascending[variable], screen.opened, screen.stamps[-1], np.uint64(0)
    opened[0] = screen.edges[slot]
    if not screen.is_mixed[slot]:
        return 1
    if is_long(entries):
        for at in range(screen.edges[slot], screen.edges[slot + 1], _ENTRIES_PER_LINE):
            prefetch(entries, at)
    for place in range(np.uint64(screen.edges[slot]), np.uint64(screen.edges[slot + 1])):
        opened[count] = place
        count += np.uint64(screen.stamps[row_of(entries[place])] == stamp)
    if not data.has_missing[variable]:
        return int(np.int64(count))
    n_known = 0
    for i in range(np.int64(count)):
        place = opened[n_known] = opened[i]
        n_known += np.isfinite(data.values[variable, row_of(entries[place])])
    return n_known


@step
def _note_cut(
    screen: BoundScreen, variable: int, place: int, below: Floats, total: Floats, search: np.void, top_gain: Floats
) -> None:
    limits, rates = screen.limits, screen.rates[variable]
    mass, gain, lean, is_doubtful = below[MASS], 0.0, 0.0, False
    for k in range(screen.n_channels):
        low, high = below[CHANNELS + k], total[CHANNELS + k] - below[CHANNELS + k]
        lean += (low - rates[k] * mass) * (k if screen.method == CLASS else 1)
        if not screen.is_logarithmic:
            gain += _of_squares(low - rates[k] * mass, mass, total[MASS] - mass)
        elif rates[k]:
            gain += _divergence(low, rates[k] * mass) + _divergence(high, rates[k] * (total[MASS] - mass))
            is_doubtful |= low > limits.steepest * mass or high > limits.steepest * (total[MASS] - mass)
            # rpart skips a cut if rounding takes a class below 0 on the high side.
            is_doubtful |= screen.method == CLASS and high <= limits.faintest
    if gain < search["best"] - search["margin"]:
        return
    if is_doubtful or (screen.method == CLASS and abs(lean) < limits.margin < gain):
        top_gain[variable] = np.inf
    elif note_gain(search, top_gain, variable, gain):
        search["below"], search["above"], search["low_is_left"] = place - 1, place, lean < 0
