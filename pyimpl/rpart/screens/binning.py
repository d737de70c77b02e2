"""Sorts and bins the predictors for the screen of bounds. See docs/internals/rpart.md, "The screen of bounds"."""

import math
from itertools import pairwise

import numpy as np

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.jit import kernel
from pyimpl.jit.lanes import LANES, aligned_empty, aligned_zeros, padded
from pyimpl.ranks import Sorted, sorted_columns
from pyimpl.rpart.controls import Controls
from pyimpl.rpart.layout import ANOVA, CLASS, POISSON, Data, Response
from pyimpl.rpart.methods.classification import IN_SPLIT, INFORMATION
from pyimpl.rpart.order import Orders, pack
from pyimpl.rpart.screens.bounds import CHANNELS, MASS, ROWS, BoundScreen, Limits

_MOST_SLOTS = 256  # a row's slot is one byte
_MOST_BINS = 126  # and a long run of equal values can add one for each


def bound_screen(data: Data, response: Response, controls: Controls, orders: Orders) -> BoundScreen:
    """Also fills in `data.ranks`, and the `orders` of all the rows, which need no sorting again where nothing ties."""
    p, n = data.values.shape
    n_bins = min(LANES * math.ceil(math.sqrt(n) / 15) - 2, _MOST_BINS)  # with two slots more, they fill whole lanes
    zones = _zones(n, n_bins)  # a bin of several values lies within two
    as_sorted = np.where(np.isfinite(data.values), data.values, 0.0) if data.has_missing.any() else data.values
    bins, first_slots = np.empty((p, n), np.uint8), np.zeros(p + 1, np.int64)
    edges, is_mixed = np.empty(p * _MOST_SLOTS, np.int64), np.zeros(padded(p * _MOST_SLOTS))
    for columns in sorted_columns(as_sorted):
        _bin(data, columns, zones, orders, bins, first_slots, edges, is_mixed)
    amounts, n_channels, overall_rate = _amounts(response)
    limits, n_slots = _limits(response, amounts), (int(first_slots[-1]) // LANES + 2) * LANES
    width = max(amounts.shape[1], CHANNELS + n_channels)
    # The screen knows nothing of costs, or of anova's cut with an empty side.
    if np.ptp(data.cost) or data.cost[0] != 1 or (response.method == ANOVA and not controls.minbucket):
        limits = limits._replace(margin=np.inf)
    is_logarithmic = response.method == POISSON or (response.method == CLASS and response.variant == INFORMATION)
    return BoundScreen(
        sorted_rows=np.arange(n, dtype=np.uint32)[np.newaxis],
        method=response.method,
        is_logarithmic=is_logarithmic,
        n_channels=n_channels,
        limits=limits,
        overall_rate=overall_rate,
        least_mass=0.0 if is_logarithmic else controls.minbucket * float(amounts[:, MASS].min()),
        smallest=n_bins // 3,
        amounts=amounts,
        ascending=orders.entries,
        bins=np.ascontiguousarray(bins.T),
        first_slots=first_slots,
        edges=edges,
        is_mixed=is_mixed,
        cells=aligned_zeros((n_slots, 4)),
        histograms=aligned_empty((controls.maxdepth + 1, width, n_slots)),
        held=np.zeros((controls.maxdepth + 1, 2), np.int64),
        ceilings=np.empty(n_slots),
        rates=np.empty((p, n_channels)),
        stamps=np.zeros(n + 1, np.uint8),
        opened=np.empty(padded(n), np.uint32),
        below=aligned_zeros((width, padded(2 * int(np.bincount(zones).max())))),
    )


def _zones(n: int, n_bins: int) -> Ints:
    """The bin of each place up to n, if no values tie. Bins narrow toward the ends, where a row moves the gain most."""
    evens = (k / n_bins for k in range(n_bins + 1))
    ends = [*(round(n * (3 * math.sin(math.pi / 2 * even) ** 2 + even) / 4) for even in evens), n + 1]
    return np.arange(n_bins + 1).repeat([end - start for start, end in pairwise(ends)])


def _amounts(response: Response) -> tuple[Floats, int, float]:
    y, weight, overall_rate = response.y, response.weight, np.nan
    n_channels = response.parameters.shape[1] if response.method == CLASS else 1
    amounts = np.zeros((len(y), -(-(CHANNELS + max(n_channels - 1, 2)) // 4) * 4))
    amounts[:, ROWS] = weight > 0
    if response.method == CLASS:
        codes = y.astype(np.int64)
        mass = amounts[:, MASS] = response.parameters[IN_SPLIT, codes] * weight
        rows = np.flatnonzero(codes < n_channels - 1)
        amounts[rows, CHANNELS + codes[rows]] = mass[rows]
    elif response.method == POISSON:
        amounts[:, MASS], amounts[:, CHANNELS] = response.exposure * weight, y * weight
        overall_rate = float(amounts[:, CHANNELS].sum() / amounts[:, MASS].sum())
        amounts[:, CHANNELS + 1] = np.minimum(amounts[:, CHANNELS], amounts[:, MASS] * overall_rate)
    else:
        centred = y - (y * weight).sum() / weight.sum()
        amounts[:, MASS], amounts[:, CHANNELS], amounts[:, CHANNELS + 1] = weight, centred * weight, centred**2 * weight
    return amounts, n_channels, overall_rate


def _limits(response: Response, amounts: Floats) -> Limits:
    """Each is some times the worst that rounding can do to a sum of all the rows."""
    rounding, mass = 1e-15 * len(amounts), float(amounts[:, MASS].sum())
    if response.method == ANOVA:
        spread, size = float(np.ptp(response.y)), float(np.abs(response.y).max())
        margin = 1e-10 * float(amounts[:, CHANNELS + 1].sum()) + rounding * mass * spread * (spread + size) / 4
        return Limits(margin, rounding * mass, 0.0, np.inf)
    share = max(1e-10, 100 * rounding)
    if response.method == CLASS:
        # The information must tell a class that is absent from one that is merely light.
        is_lost = response.variant == INFORMATION and (amounts[response.weight > 0, MASS] <= 2 * rounding * mass).any()
        return Limits(np.inf if is_lost else share * mass, rounding * mass, rounding * mass, np.inf)
    events = float(amounts[:, CHANNELS].sum())
    margin = share * events * (1 + abs(math.log(events / mass))) if events / mass > 0 else np.inf
    return Limits(margin, rounding * mass, rounding * events, 1000 * events / mass)


@kernel
def _bin(
    data: Data,
    columns: Sorted,
    zones: Ints,
    orders: Orders,
    bins: Array,
    first_slots: Ints,
    edges: Ints,
    is_mixed: Floats,
) -> None:
    """Equal values share a bin, and have it to themselves if they would fill it."""
    n = data.values.shape[1]
    for k in range(len(columns.rows)):
        variable = columns.first + k
        values, rows, own, first = columns.values[k], columns.rows[k], bins[variable], first_slots[variable]
        entries, ranks, place = orders.entries[variable], data.ranks[variable], orders.place[variable]
        count = rank = start = 0
        while start < n:
            end = start + 1
            while end < n and values[end] == values[start]:
                end += 1
            if not count or zones[start] > zones[edges[first + count - 1]] or zones[end] > zones[start] + 1:
                edges[first + count], is_mixed[first + count] = start, 0.0
                count += 1
            else:
                is_mixed[first + count - 1] = 1.0
            for i in range(start, end):
                row = rows[i]
                entries[i], ranks[row], place[row], own[row] = pack(np.uint32(rank), row), rank, i, count
            rank, start = rank + 1, end
        edges[first + count], n_levels = n, data.n_levels[variable]
        orders.is_sorted[variable] = rank == n and not n_levels
        if n_levels:
            count = n_levels if n_levels < _MOST_SLOTS - 1 else 0
            for i in range(n):
                own[rows[i]] = int(values[i]) + 1 if count else 1
        for i in range(n if data.has_missing[variable] else 0):
            own[i] = own[i] if np.isfinite(data.values[variable, i]) else count + 1
        first_slots[variable + 1] = first + count + 2
