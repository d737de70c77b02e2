"""The best split of one predictor, rounded exactly as R rounds it. See "Numbers" in docs/internals/tree.md."""

import numpy as np

from pyimpl.arrays import Array, Floats, Indices
from pyimpl.cart.numbers.sums import Sums, size_of, total_of
from pyimpl.cart.tables import mask_of
from pyimpl.jit import routine, step

# A row is sorted as one word, with its code in the upper half and its position in the node in the lower.
_CODE_SHIFT = np.uint64(32)


@step
def _deviance(squares: float, total: float, n: float, left: float, n_left: float) -> float:
    return squares - left * left / n_left - (total - left) * (total - left) / (n - n_left)


@step
def best_level_set(
    sums: Sums, levels: Indices, squares: float, total: float, in_order: bool, ranks: Floats, candidate: np.void
) -> None:
    """`squares` and `total` are summed in input order over the rows that have the factor."""
    n = 0.0
    for i in range(len(levels)):
        n += size_of(sums, levels[i])
        ranks[i] = i if in_order or len(levels) == 2 else total_of(sums, levels[i]) / size_of(sums, levels[i])
    best, winner, mask = np.inf, np.inf, 0
    for lowest_right in ranks[: len(levels)]:
        n_left, left, own = 0.0, 0.0, 0
        for i in range(len(levels)):
            if ranks[i] < lowest_right:
                n_left, left = n_left + size_of(sums, levels[i]), left + total_of(sums, levels[i])
                own |= 1 << levels[i]
        if sums.mincut <= min(n_left, n - n_left):
            deviance = _deviance(squares, total, n, left, n_left)
            if len(levels) == 2:
                right = total_of(sums, levels[1])
                deviance = squares - (left * left / n_left + right * right / (n - n_left))
            if deviance < best or (deviance == best and lowest_right < winner):
                best, winner, mask = deviance, lowest_right, own
    candidate["deviance"], candidate["left"], candidate["right"] = best, mask, mask_of(levels) & ~mask


@routine
def best_cut(
    sums: Sums, column: Indices, missing: int, rows: Indices, codes: Indices, lost: int, room: Array, candidate: np.void
) -> bool:
    """The rows of `codes[lost]` never count as left. Returns whether that makes R divide 0 by 0 at its first cut."""
    items = room[: len(rows) - int(size_of(sums, np.uint32(missing)))]
    _sort(sums, column, missing, rows, codes, items)
    squares = total = 0.0
    for i in range(len(items)):
        y = sums.y[np.uint32(items[i])]
        squares, total = squares + y * y, total + y
    lost_code = np.uint32(codes[lost] if lost >= 0 else missing)
    best, n_left, left = np.inf, 0.0, 0.0
    for i in range(len(items) - sums.mincut):
        code, following = np.uint32(items[i] >> _CODE_SHIFT), np.uint32(items[i + 1] >> _CODE_SHIFT)
        if code != lost_code:
            n_left, left = n_left + 1, left + sums.y[np.uint32(items[i])]
        if code != following and i + 1 >= sums.mincut:
            deviance = _deviance(squares, total, float(len(items)), left, n_left)
            if deviance < best:
                best, candidate["left"], candidate["right"] = deviance, code, following
    candidate["deviance"] = best
    return lost == 0 and size_of(sums, codes[0]) <= len(items) - sums.mincut


@step
def _sort(sums: Sums, column: Indices, missing: int, rows: Indices, codes: Indices, items: Array) -> None:
    """The order of tied rows decides how their sums round, so they are left as R's Shell sort leaves them."""
    has_ties = len(codes) < len(items)
    for i in range(0 if has_ties else len(codes)):
        sums.table[np.uint64(2 * codes[i] + 1)] = i  # a lone row's place, where its total was
    count = 0
    for i in range(len(rows)):
        code = column[rows[i]]
        if code != missing:
            items[count if has_ties else int(total_of(sums, code))] = np.uint64(code) << _CODE_SHIFT | np.uint64(i)
            count += 1
    stride = 1
    while stride <= len(items) // 9:
        stride = 3 * stride + 1
    while stride and has_ties:
        for i in range(stride, len(items)):
            item, at = items[np.uint64(i)], i
            while at >= stride and items[np.uint64(at - stride)] >> _CODE_SHIFT > item >> _CODE_SHIFT:
                items[np.uint64(at)] = items[np.uint64(at - stride)]
                at -= stride
            items[np.uint64(at)] = item
        stride //= 3
