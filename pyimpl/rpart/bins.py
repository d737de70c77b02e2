"""Where each row goes in a node's histogram.

Predictors with few values are counted together, in a joint bin for each combination, so that a row costs one addition
for a group of them. Each joint bin is then added to its predictors' own bins. Between the two kinds lies one unused
bin, which pads the smaller groups. See docs/internals/rpart.md, "The screen".
"""

import math

import numpy as np

from pyimpl.arrays import Indices, Ints
from pyimpl.rpart.screen import BIN

_MOST_COMBINATIONS = 64
_ROWS_PER_COMBINATION = 128


def place_in_bins(codes: Indices, bin_starts: Ints) -> tuple[Indices, Indices]:
    """`Data.bins` and `Data.joint_parts`, from the codes of the binned predictors."""
    sizes = codes.max(axis=1).astype(np.int64) + 1
    groups = _groups(sizes, min(_MOST_COMBINATIONS, codes.shape[1] // _ROWS_PER_COMBINATION))
    alone = np.setdiff1d(np.arange(len(codes)), [member for group in groups for member in group])
    bins = [codes[alone] + bin_starts[alone, np.newaxis].astype(np.uint32)]
    parts = np.full((sum(sizes[group].prod() for group in groups), max(map(len, groups), default=0)), bin_starts[-1])
    used = 0
    for group in groups:
        combinations = np.indices(sizes[group]).reshape(len(group), -1).T
        parts[used : used + len(combinations), : len(group)] = combinations + bin_starts[group]
        bins.append(np.ravel_multi_index(codes[group], sizes[group]) + (bin_starts[-1] + 1 + used))
        used += len(combinations)
    return np.ascontiguousarray(BIN * np.vstack(bins).T, np.uint32), (BIN * parts).astype(np.uint32)


def _groups(sizes: Ints, most: int) -> list[list[int]]:
    groups: list[list[int]] = [[]]
    for predictor in np.argsort(sizes, kind="stable")[: np.count_nonzero(2 * sizes <= most)].tolist():
        if math.prod(max(size, 2) for size in sizes[[*groups[-1], predictor]]) > most:
            groups.append([])
        groups[-1].append(predictor)
    return [group for group in groups if len(group) > 1]
