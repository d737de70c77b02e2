"""Lays a Python value alongside the result of R code, part by part. Nothing is broadcast or recycled."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from parity.golden.result import NA, Labels, Result, is_na
from parity.ground.case import Array
from parity.ground.output import Axis, Output
from parity.ground.tolerances import EXACT, Tolerance
from parity.ground.verdict import Divergence
from parity.judging.divergence import close, find_divergence

MOST_NAMED = 20
_NAMES_HINT = "(pass .to_numpy() to leave them out)"


class _Pair(NamedTuple):
    """How to compare, R's values and Python's. A `layout` is a type, a shape or names, and not a value."""

    output: Output
    r: Array
    other: Array
    layout: bool = False

    def divergence(self) -> Divergence | None:
        return find_divergence(self.output, {self.output.name: self.r}, {self.output.name: self.other})


class _Item(NamedTuple):
    path: str
    result: Result
    value: Any


class Part(NamedTuple):
    """A vector or a layout that differs. `unnamed` has a row of indexes for each difference left out of `named`."""

    path: str
    n_differing: int
    n_values: int
    unnamed: Array


@dataclass
class Mismatch:
    """`named` has the first differences, one for each element. The counts are of the whole result."""

    named: list[Divergence] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    n_values: int = 0
    n_differing: int = 0
    n_layouts: int = 0  # parts whose type, shape or names differ

    def add(self, pair: _Pair) -> bool:
        """Whether the pair differs."""
        if not (found := pair.divergence()):
            return False
        room, path = MOST_NAMED - len(self.named), pair.output.name.removesuffix(f" {_NAMES_HINT}")
        if pair.layout:
            self.n_layouts += 1
            self.named += [found][:room]
            self.parts.append(Part(path, 1, 1, np.empty((int(not room), 0))))
            return True
        self.n_differing += found.n_differing
        positions = np.argwhere(~close(pair.r, pair.other, pair.output.tolerance))[room:]
        self.parts.append(
            Part(path, found.n_differing, found.n_values, positions[:, : 0 if pair.r.size == 1 else None])
        )
        rest = pair._replace(other=pair.other.copy())
        while found and len(self.named) < MOST_NAMED:
            self.named.append(found)
            rest.other[found.position] = pair.r[found.position]
            found = rest.divergence()
        return True


@dataclass(frozen=True)
class Matcher:
    """numpy has no NA, so its NaN stands for either NA or NaN unless `strict_nan`."""

    tolerance: Tolerance
    strict_nan: bool = False

    def mismatch(self, result: Result, value: Any) -> Mismatch | None:
        found = Mismatch()
        self._match(_Item("result", result, value), found)
        return found if found.named else None

    def _match(self, item: _Item, found: Mismatch) -> None:
        for part in self._parts(*item, found):
            if isinstance(part, _Item):
                self._match(part, found)
            elif found.add(part) and part.layout:
                return

    def _parts(self, path: str, result: Result, value: Any, found: Mismatch) -> Iterator[_Pair | _Item]:
        """Lazy: each step may rely on the layouts before it having agreed."""
        if result.kind == "null":
            yield _fact(path, "NULL", "NULL" if value is None else _type_of(value))
        elif result.kind in ("list", "frame"):
            yield from self._items(path, result, value, found)
        else:
            yield from self._elements(path, result, value, found)

    def _items(self, path: str, result: Result, value: Any, found: Mismatch) -> Iterator[_Pair | _Item]:
        names = result.labels[-1]
        if isinstance(value, Mapping):
            if found.add(_keys(path, names, len(result.items), value)):  # those that both have are still compared
                by_name = {str(key): item for key, item in value.items()}
                shared = (pair for pair in zip(names or (), result.items, strict=False) if pair[0] in by_name)
                yield from (_Item(f"{path}${name}", item, by_name[name]) for name, item in shared)
                return
            items = _in_order(names, value)
        elif result.kind == "frame":
            is_table = isinstance(value, pd.DataFrame | np.ndarray) and value.ndim == 2
            yield _fact(path, "a data frame", "a data frame" if is_table else _type_of(value))
            yield from _names(path, result.labels, value)
            items = [column.reset_index(drop=True) for _, column in pd.DataFrame(value).items()]
        else:
            is_list = isinstance(value, list | tuple | pd.Series | np.ndarray) and getattr(value, "ndim", 1) > 0
            yield _fact(path, "a list", "a list" if is_list else _type_of(value))
            yield from _names(path, result.labels, value)
            items = list(value)
        yield _fact(f"the length of {path}", str(len(result.items)), str(len(items)))
        for j, (item, other) in enumerate(zip(result.items, items, strict=True)):
            yield _Item(f"{path}${names[j]}" if names and names[j] else f"{path}[[{j + 1}]]", item, other)

    def _elements(self, path: str, result: Result, value: Any, found: Mismatch) -> Iterator[_Pair]:
        expected = result.values
        if isinstance(value, Mapping) and expected.ndim == 1:
            yield _keys(path, result.labels[0], expected.size, value)
            value = _in_order(result.labels[0], value)
        actual = _as_array(value)
        yield _fact(f"the shape of {path}", _shape(expected), _shape(actual))
        yield from _names(path, result.labels, value)
        if result.levels is not None and isinstance(getattr(value, "dtype", None), pd.CategoricalDtype):
            factor = pd.Categorical(value).rename_categories(str)
            yield _texts(f"the levels of {path}", result.levels, factor.categories)
            actual = _as_array(factor)
        axes = _axes(result)
        found.n_values += expected.size
        if result.kind == "number" and (numbers := _as_numbers(actual)) is not None:
            yield _Pair(Output(path, self.tolerance, axes, _show_number), expected, numbers)
            gaps = is_na(numbers) if self.strict_nan else is_na(numbers) | is_na(expected)
            both = np.isnan(expected) & np.isnan(numbers)  # any other gap has just been counted
            yield _Pair(
                Output(path, EXACT, axes, lambda na: "NA" if na else "NaN"), is_na(expected) & both, gaps & both
            )
        else:
            if result.kind == "logical":
                expected = np.where(np.isnan(expected), np.array(None), expected == 1)
            yield _Pair(Output(path, EXACT, axes, str), _spelled(expected), _spelled(actual))


def _fact(name: str, r: str, other: str) -> _Pair:
    return _Pair(Output(name, EXACT), np.array(r), np.array(other), layout=True)


def _texts(name: str, r: Sequence[str], other: Any) -> _Pair:
    """The shorter is padded, so that what it lacks is named."""
    sides = [[repr(str(text)) for text in side] for side in (r, other)]
    padded = [np.array(side + ["nothing"] * (max(map(len, sides)) - len(side)), object) for side in sides]
    return _Pair(Output(name, EXACT, (_axis("position", None),), str), padded[0], padded[1], layout=True)


def _keys(path: str, names: Labels, length: int, value: Mapping[Any, Any]) -> _Pair:
    """A dict is matched by key, in any order."""
    return _texts(f"the sorted names of {path}", sorted(names or [""] * length), sorted(map(str, value)))


def _in_order(names: Labels, value: Mapping[Any, Any]) -> list[Any]:
    by_name = {str(key): item for key, item in value.items()}
    return [by_name[name] for name in names or by_name]


def _names(path: str, labels: list[Labels], value: Any) -> Iterator[_Pair]:
    """Compared where both sides have them. Mere row numbers are not names."""
    indexes = value.axes if isinstance(value, pd.Series | pd.DataFrame) else []
    for names, index in zip(labels, indexes, strict=False):
        if names is None or (isinstance(index, pd.RangeIndex) and index.equals(pd.RangeIndex(len(index)))):
            continue
        if not (index.dtype.kind == "i" and names == [str(row + 1) for row in range(len(names))]):
            yield _texts(f"the names of {path} {_NAMES_HINT}", names, index)


def _axes(result: Result) -> tuple[Axis, ...]:
    ndim = result.values.ndim
    if result.values.shape == (1,) and not result.labels[0]:  # its path says all
        return (lambda index, outputs: "",)
    nouns = ["element"] if ndim == 1 else ["row", "column", *["layer"] * (ndim - 2)]
    return tuple(_axis(noun, names) for noun, names in zip(nouns, result.labels, strict=True))


def _axis(noun: str, names: Labels) -> Axis:
    return lambda index, outputs: f"{noun} {index + 1}" + (f" ({names[index]})" if names and names[index] else "")


def _as_array(value: Any) -> Array:
    """A scalar has length 1, as in R. Elements keep their types: [1, "a"] is not text."""
    if isinstance(value, np.ma.MaskedArray):
        value = value.tolist()  # None where masked
    is_numeric = isinstance(value, np.ndarray) and value.dtype.kind in "iuf"
    return np.atleast_1d(np.asarray(value, None if is_numeric else object))


def _as_numbers(values: Array) -> Array | None:
    if values.dtype != object:
        return values.astype(np.float64)
    items = [NA if item is None or item is pd.NA else _scalar(item) for item in values.flat]
    if any(isinstance(item, bool) or not isinstance(item, Real) for item in items):
        return None
    return np.array(items, np.float64).reshape(values.shape)


def _scalar(item: Any) -> Any:
    return item.item() if isinstance(item, np.generic | np.ndarray) and item.ndim == 0 else item


def _spelled(values: Array) -> Array:
    """Each element as R would write it, so that values of different types never read the same."""
    return np.array([_spell(_scalar(item)) for item in values.flat], object).reshape(values.shape)


def _spell(item: Any) -> str:
    if item is None or item is pd.NA or (isinstance(item, float) and np.isnan(item)):
        return "NA"
    if isinstance(item, bool):
        return str(item).upper()
    if isinstance(item, str):
        return repr(str.__str__(item))
    return repr(float(item)) if isinstance(item, Real) else _type_of(item)


def _show_number(number: Any) -> str:
    return ("NA" if is_na(number) else "NaN") if np.isnan(number) else repr(float(number))


def _shape(values: Array) -> str:
    return f"length {values.size}" if values.ndim == 1 else " x ".join(map(str, values.shape))


def _type_of(value: Any) -> str:
    return f"a value of type {type(value).__name__}"
