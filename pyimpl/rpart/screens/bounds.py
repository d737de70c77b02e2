"""The screen for any outcome. It bounds the gain within each bin of a predictor, and opens only the promising bins.

A row brings a mass, and an amount to each channel. A side's contrast in a channel is its amount, less what its mass
would have at the node's rate. See docs/internals/rpart.md, "The screen of bounds".
"""

import math
from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Bools, Floats, Indices, Ints
from pyimpl.jit import routine, step
from pyimpl.jit.lanes import add_four
from pyimpl.rpart.layout import ANOVA, CLASS, Data, Entries, Response
from pyimpl.rpart.order import rank_of, row_of
from pyimpl.rpart.screens import note_gain, subtract
from pyimpl.rpart.workspace import BY_ROW

# The columns of the amounts. After its one channel, anova has the squares. The last class has what the others leave.
ROWS, MASS, CHANNELS = range(3)


class Limits(NamedTuple):
    """Where rounding may start to decide."""

    margin: float
    lightest: float  # a side's mass
    faintest: float  # a channel's amount
    steepest: float  # a side's rate


class BoundScreen(NamedTuple):
    """A histogram holds running totals. A predictor has a slot before each bin, one after the last, and a spare."""

    sorted_rows: Entries
    method: int
    is_logarithmic: bool
    n_channels: int
    limits: Limits
    smallest: int  # a node of fewer rows is quicker scanned exactly
    amounts: Floats  # for each row, padded to a multiple of four
    ascending: Entries  # predictors x rows
    bins: Array  # rows x predictors: the slot after the row's bin, counted from the predictor's first
    first_slots: Ints
    edges: Ints  # per slot: where its bin starts in `ascending`
    is_tied: Bools  # per slot: whether its bin has a single value
    histograms: Floats  # depths x sides x slots x amounts
    ceilings: Floats  # per slot: a bound on the gain of any cut before a row of its bin
    rates: Floats  # predictors x channels
    low: Floats  # each channel's amount below the cut in hand
    stamps: Indices  # per row: the latest node screened in which it took part. The last entry counts those nodes
    opened: Indices  # the places in `ascending` of the node's rows in one bin

    def begin_screen(self, response: Response, minbucket: int, members: Entries, search: np.void) -> None:
        search["margin"], search["most_levels"] = self.limits.margin, 0
        _fill(self, members, self.histograms[0, 0])

    def screen_node(
        self,
        data: Data,
        response: Response,
        minbucket: int,
        lists: Entries,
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
            members, histogram = lists[BY_ROW, start : start + node["size"]], self.histograms[node["depth"], branch]
            _search(self, data, response.weight, max(minbucket, 1), members, histogram, search, top_gain)
        return True

    def divide_screen(
        self, response: Response, left: Entries, right: Entries, has_all: bool, depth: int, branch: int
    ) -> None:
        if max(len(left), len(right)) >= self.smallest:
            smaller = int(len(right) < len(left))
            own, other = self.histograms[depth, smaller], self.histograms[depth, 1 - smaller]
            _fill(self, right if smaller else left, own)
            if has_all:
                subtract(self.histograms[depth - 1, branch].reshape(-1), own.reshape(-1), other.reshape(-1))
            else:
                _fill(self, left if smaller else right, other)


@routine
def _fill(screen: BoundScreen, members: Entries, histogram: Floats) -> None:
    width, first_slots = screen.amounts.shape[1], screen.first_slots
    cells = histogram.reshape(-1)
    for i in range(len(cells)):
        cells[i] = 0.0
    for lane in range(0, width, 4):
        for i in range(len(members)):
            bins, own = screen.bins[row_of(members[i])], screen.amounts[row_of(members[i]), lane:]
            four = own[0], own[1], own[2], own[3]
            for variable in range(len(bins)):
                add_four(cells, (first_slots[variable] + bins[variable]) * width + lane, four)
        for variable in range(len(first_slots) - 1):
            for slot in range(first_slots[variable], first_slots[variable + 1] - 2):
                own = cells[slot * width + lane :]
                add_four(own, width, (own[0], own[1], own[2], own[3]))


@step
def _amount(screen: BoundScreen, amounts: Floats, channel: int) -> float:
    if screen.method != CLASS or channel < screen.n_channels - 1:
        return float(amounts[CHANNELS + channel])
    rest = float(amounts[MASS])
    for other in range(channel):
        rest -= amounts[CHANNELS + other]
    return rest


@routine
def _search(
    screen: BoundScreen,
    data: Data,
    weight: Floats,
    minbucket: int,
    members: Entries,
    histogram: Floats,
    search: np.void,
    top_gain: Floats,
) -> None:
    stamps, first_slots, ceilings = screen.stamps, screen.first_slots, screen.ceilings
    stamp = stamps[-1] = stamps[-1] + 1
    for i in range(len(members)):
        stamps[row_of(members[i])] = stamp * (weight[row_of(members[i])] > 0)
    highest, likeliest, its_variable = -np.inf, 0, 0
    for variable in range(len(top_gain)):
        first, last = first_slots[variable], first_slots[variable + 1] - 2
        total, rates = histogram[last], screen.rates[variable]
        for k in range(screen.n_channels):
            amount = _amount(screen, total, k)
            rates[k] = 0.0 if screen.is_logarithmic and amount <= screen.limits.faintest else amount / total[MASS]
        if data.n_levels[variable]:
            top_gain[variable] = _ceiling_of_levels(screen, histogram, first, last, rates) if last > first else np.inf
            continue
        for slot in range(first, last):
            before, after = histogram[slot], histogram[slot + 1]
            ceilings[slot] = _ceiling_of_bin(screen, before, after, total, rates, screen.is_tied[slot], minbucket)
            # Near either end the bound is loose, and so no guide to where the best cut lies.
            if ceilings[slot] > highest and 16 * min(before[ROWS], total[ROWS] - after[ROWS]) >= total[ROWS]:
                highest, likeliest, its_variable = ceilings[slot], slot, variable
    for turn in range(-1 if highest > -np.inf else 0, len(top_gain)):
        variable = its_variable if turn < 0 else turn
        first, last = (likeliest, likeliest + 1) if turn < 0 else (first_slots[turn], first_slots[turn + 1] - 2)
        for slot in range(first, first if data.n_levels[variable] else last):
            if not ceilings[slot] < search["best"] - search["margin"]:
                ceilings[slot] = -np.inf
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
def _ceiling(screen: BoundScreen, contrast: float, rate: float, low_mass: float, high_mass: float) -> float:
    """A channel's gain, or a close bound on a logarithmic one."""
    if not screen.is_logarithmic:
        return contrast * contrast * (low_mass + high_mass) / (low_mass * high_mass)
    low, high = rate * low_mass, rate * high_mass
    below, above = low * max(6 * low + 4 * contrast, low), high * max(6 * high - 4 * contrast, high)
    both = (3 * low + contrast) * above + (3 * high - contrast) * below
    return contrast * contrast * both / (below * above) if rate else 0.0


@step
def _ceiling_of_bin(
    screen: BoundScreen, before: Floats, after: Floats, total: Floats, rates: Floats, is_tied: bool, minbucket: int
) -> float:
    most_low = before[ROWS] if is_tied else after[ROWS] - 1
    if after[ROWS] == before[ROWS] or min(most_low, total[ROWS] - before[ROWS]) < minbucket:
        return -np.inf
    most_mass = before[MASS] if is_tied else after[MASS]
    mass, high_mass = most_mass - before[MASS], total[MASS] - most_mass
    if min(before[MASS], high_mass) < screen.limits.lightest:
        return np.inf
    ceiling = 0.0
    for k in range(screen.n_channels):
        rate, low = rates[k], _amount(screen, before, k)
        amount, contrast = 0.0 if is_tied else _amount(screen, after, k) - low, low - rate * before[MASS]
        if screen.is_logarithmic:  # the gain is convex, and so greatest at a corner
            ceiling += max(
                _ceiling(screen, contrast + amount, rate, before[MASS], total[MASS] - before[MASS]),
                _ceiling(screen, contrast - rate * mass, rate, most_mass, high_mass),
            )
            continue
        if screen.method == ANOVA:
            squares = after[CHANNELS + 1] - before[CHANNELS + 1] - rate * (2 * amount - rate * mass)
            travel = math.sqrt((mass + screen.limits.lightest) * (max(squares, 0.0) + screen.limits.margin))
        else:
            travel = amount + rate * (mass - 2 * amount)
        reach = (abs(contrast) + abs(contrast + amount - rate * mass) + travel) / 2
        ceiling += _ceiling(screen, reach, rate, before[MASS], high_mass)
    return ceiling


@step
def _divergence(amount: float, expected: float) -> float:
    return amount * math.log(amount / expected) if amount > 0 else 0.0


@step
def _ceiling_of_levels(screen: BoundScreen, histogram: Floats, first: int, last: int, rates: Floats) -> float:
    """No split in two gains more than giving each level a node of its own."""
    ceiling = 0.0
    for slot in range(first, last):
        before, after = histogram[slot], histogram[slot + 1]
        mass = after[MASS] - before[MASS]
        for k in range(screen.n_channels if after[ROWS] > before[ROWS] else 0):
            amount = _amount(screen, after, k) - _amount(screen, before, k)
            if mass < screen.limits.lightest or amount > screen.limits.steepest * mass:
                return np.inf
            if not screen.is_logarithmic:
                ceiling += (amount - rates[k] * mass) ** 2 / mass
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
    before, total, rates = histogram[slot], histogram[screen.first_slots[variable + 1] - 2], screen.rates[variable]
    entries, opened, low, stamp = screen.ascending[variable], screen.opened, screen.low, screen.stamps[-1]
    count, is_tied, has_missing = np.uint64(screen.is_tied[slot]), screen.is_tied[slot], data.has_missing[variable]
    opened[0] = screen.edges[slot]
    for place in range(screen.edges[slot], 0 if is_tied else screen.edges[slot + 1]):
        row, opened[count] = row_of(entries[np.uint64(place)]), place
        count += np.uint64((screen.stamps[row] == stamp) & (not has_missing or np.isfinite(data.values[variable, row])))
    for k in range(screen.n_channels):
        low[k] = _amount(screen, before, k)
    n_low, mass, rank = before[ROWS], before[MASS], -1
    for i in range(np.int64(count)):
        entry = entries[opened[i]]
        if rank_of(entry) != rank and minbucket <= n_low <= total[ROWS] - minbucket:
            gain = 0.0
            for k in range(screen.n_channels):
                gain += _ceiling(screen, low[k] - rates[k] * mass, rates[k], mass, total[MASS] - mass)
            if min(mass, total[MASS] - mass) < screen.limits.lightest:
                top_gain[variable] = np.inf
            elif gain >= search["best"] - search["margin"]:
                _note_cut(screen, variable, int(np.int64(opened[i])), gain, mass, total, search, top_gain)
        own, rank = screen.amounts[row_of(entry)], int(np.int64(rank_of(entry)))
        n_low, mass = n_low + 1, mass + own[MASS]
        for k in range(screen.n_channels):
            low[k] += _amount(screen, own, k)


@step
def _note_cut(
    screen: BoundScreen,
    variable: int,
    place: int,
    ceiling: float,
    mass: float,
    total: Floats,
    search: np.void,
    top_gain: Floats,
) -> None:
    limits, rates = screen.limits, screen.rates[variable]
    gain, lean, is_doubtful = 0.0 if screen.is_logarithmic else ceiling, 0.0, False
    for k in range(screen.n_channels):
        low, high = screen.low[k], _amount(screen, total, k) - screen.low[k]
        lean += (low - rates[k] * mass) * (k if screen.method == CLASS else 1)
        if screen.is_logarithmic and rates[k]:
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
