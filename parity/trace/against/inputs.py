"""Sets the data of a port's call against R's, and puts the first difference into words."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Array
from parity.procedures.calls import NotCoveredError
from pyimpl.labels import match_labels
from pyimpl.outcome import read_causes, read_outcome

ROUNDING = 1e-9  # two programs that read one file may differ in the last digits
OTHER_ORDER = "the rows are the same but in another order"
_MOST_NAMED = 8
_IN_WORDS = {"X": "the predictors", "y": "the outcome"}


def data_of(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if _is_table(value) or _is_by_model(value)}


def _is_table(value: Any) -> bool:
    return hasattr(value, "shape") and len(value.shape) > 0


def _is_by_model(value: Any) -> bool:
    return isinstance(value, Mapping) and len(value) > 0 and all(map(_is_table, value.values()))


def as_frame(value: Any) -> pd.DataFrame:
    """Text becomes a factor with sorted levels, as it does for an outcome."""
    try:
        if getattr(getattr(value, "dtype", None), "names", None):
            value = _outcome_columns(value)
        elif isinstance(value, pd.Series | pd.Categorical):
            value = {0: pd.Series(value).array}
        elif _is_by_model(value):  # the models' names are the port's own choice
            value = np.column_stack(list(value.values()))
        frame = pd.DataFrame(value.toarray() if hasattr(value, "toarray") else value).infer_objects()
        frame = frame.reset_index(drop=True)
        if frame.columns.has_duplicates:
            raise ValueError
        return frame.astype({name: "category" for name, dtype in frame.dtypes.items() if dtype.kind in "OU"})
    except (ValueError, TypeError):
        raise NotCoveredError(f"a {type(value).__name__} among its inputs cannot be read as a table") from None


def _outcome_columns(y: Any) -> dict[str, Array]:
    try:
        return read_outcome(y)._asdict()
    except ValueError:  # it has several causes, or else is no outcome at all
        return dict(zip(("time", "event"), read_causes(y), strict=True))


def _is_factor(column: "pd.Series[Any]") -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def _numbers(column: "pd.Series[Any]") -> Array:
    return (column.cat.codes.where(column.notna()) if _is_factor(column) else column).to_numpy(float, na_value=np.nan)


def digest(value: Any) -> bytes:
    """The same for the same numbers in the complete rows, whatever their names."""
    try:
        frame = as_frame(value).dropna()
        rounded = [_numbers(column).view(np.int64) + 2**23 >> 24 for _, column in frame.items()]
    except (NotCoveredError, TypeError, ValueError):
        return b""
    return hashlib.sha256(np.array(rounded).tobytes()).digest()[:8]


def first_difference(
    r: Mapping[str, Any],
    port: Mapping[str, Any],
    *,
    is_fit: bool = False,
    takes_factors: bool = False,
    n_dropped: int = 0,
    tolerance: float = ROUNDING,
) -> str:
    """Of each input that R has. Order matters to a fit, and a later call finds columns and levels by their names.

    `n_dropped` is how many incomplete rows pyimpl left out of the port's call, as R has out of its own.
    """
    if absent := [name for name in r if port.get(name) is None]:
        return f"R is given {absent[0]}, and the port is not."
    ours, theirs = ({name: as_frame(side[name]) for name in r} for side in (r, port))
    if n_dropped and any(len(ours[name]) != len(theirs[name]) for name in r):
        theirs = _without_incomplete_rows(theirs, n_dropped)
    # R makes up their labels, so only which rows go together is compared.
    for name in ours.keys() & theirs.keys() & {"groups", "strata"}:
        for side in (ours, theirs):
            side[name] = side[name].apply(lambda column: pd.factorize(column)[0] + 1)
    for name, frame in ours.items():
        # Only pyimpl's predictors must be declared as factors. Elsewhere, codes will do.
        table = _Tables(frame, theirs[name], name == "X" and takes_factors, is_fit, tolerance)
        if found := table.first_difference():
            return f"In {_IN_WORDS.get(name, name)}, {found}."
    return ""


def _without_incomplete_rows(port: dict[str, pd.DataFrame], n_dropped: int) -> dict[str, pd.DataFrame]:
    n_rows = len(next(iter(port.values())))
    by_row = {name: frame for name, frame in port.items() if len(frame) == n_rows}
    complete = np.logical_and.reduce([frame.notna().all(axis=1) for frame in by_row.values()])
    has_outcome = port["y"].notna().all(axis=1).to_numpy() if "y" in port else complete
    for kept in (complete, has_outcome):
        if kept.sum() == n_rows - n_dropped:
            return port | {name: frame[kept].reset_index(drop=True) for name, frame in by_row.items()}
    return port


def _listed(names: Any) -> str:
    names = list(names)
    return ", ".join(map(str, names[:_MOST_NAMED])) + ", ..." * (len(names) > _MOST_NAMED)


def _folded(name: Any) -> str:
    return "".join(filter(str.isalnum, str(name))).lower()


class _Tables:
    def __init__(self, r: pd.DataFrame, port: pd.DataFrame, is_typed: bool, is_fit: bool, tolerance: float) -> None:
        self._r, self._is_typed, self._is_fit, self._tolerance = r, is_typed, is_fit, tolerance
        self._port = self._with_rs_names(port)
        self._coded = {} if is_typed else self._indicators()

    def _with_rs_names(self, port: pd.DataFrame) -> pd.DataFrame:
        """Columns are matched by name, apart from case and punctuation, and the rest by position."""
        by_folded = {_folded(name): name for name in self._r}
        names = [name if name in self._r else by_folded.get(_folded(name), name) for name in port]
        if len(names) == self._r.shape[1]:
            unmatched = [name for name in self._r if name not in names]
            names = [name if name in self._r else unmatched.pop(0) for name in names]
        return port.set_axis(names, axis=1) if len(set(names)) == len(names) else port

    def _indicators(self) -> dict[Any, list[Any]]:
        """For each factor that the port has spread over columns, those columns."""
        factors = [name for name, column in self._r.items() if _is_factor(column) and name not in self._port]
        found: dict[Any, list[Any]] = {}
        for column in self._port.columns.difference(self._r.columns, sort=False):
            if owners := [name for name in factors if _folded(name) in _folded(column)]:
                found.setdefault(max(owners, key=lambda name: len(str(name))), []).append(column)
        if factors and not found and self._port.shape[1] > self._r.shape[1] and 0 in self._port:
            raise NotCoveredError("its columns have no names, so R's factors cannot be found among them")
        return found

    def first_difference(self) -> str:
        shared = [name for name in self._r if name in self._port]
        return (
            self._n_rows(shared)
            or self._columns()
            or next(filter(None, map(self._kind, shared)), "")
            or self._values(shared)
            or next(filter(None, map(self._levels, shared)), "")
            or next(filter(None, map(self._coding, self._coded)), "")
        )

    def _n_rows(self, shared: list[Any]) -> str:
        if len(self._r) == len(self._port):
            return ""
        n, first = min(len(self._r), len(self._port)), ""
        if shared:
            unequal = self._unequal(*(side[:n] for side in self._matrices(shared))).any(axis=1)
            first = f". They part at row {unequal.argmax() + 1 if unequal.any() else n + 1:,}"
        return f"R has {len(self._r):,} rows and the port has {len(self._port):,}{first}"

    def _columns(self) -> str:
        indicators = [column for columns in self._coded.values() for column in columns]
        lacking = [name for name in self._r if name not in self._port and name not in self._coded]
        extra = [name for name in self._port if name not in self._r and name not in indicators]
        if (lacking or extra) and 0 in self._port:
            return f"R has {self._r.shape[1]} columns and the port has {self._port.shape[1]}"
        if lacking:
            return f"the port lacks the columns {_listed(lacking)}" + f", and has {_listed(extra)}" * bool(extra)
        if extra and self._is_fit:
            return f"the port has the columns {_listed(extra)}, which R does not use"
        if self._is_fit and not self._coded:
            for place, (ours, theirs) in enumerate(zip(self._r, self._port, strict=True), 1):
                if ours != theirs:
                    return f"the columns are in another order: column {place} is {ours} in R and {theirs} in the port"
        return ""

    def _name(self, name: Any) -> str:
        return "it" if self._r.shape[1] == 1 and name == 0 else f"column {name}"

    def _kind(self, name: Any) -> str:
        ours, theirs = self._r[name], self._port[name]
        if _is_factor(theirs) and not _is_factor(ours) and (self._is_typed or theirs.cat.categories.dtype.kind == "O"):
            return f"{self._name(name)} is a number in R and a factor in the port"
        if not (self._is_typed and self._is_fit and _is_factor(ours)):
            return ""
        if not _is_factor(theirs):
            return f"{self._name(name)} is a factor in R and a number in the port"
        if ours.cat.ordered != theirs.cat.ordered:
            return f"{self._name(name)} is an ordered factor only in {'R' if ours.cat.ordered else 'the port'}"
        return ""

    def _positions(self, name: Any) -> Array | None:
        """Each of the port's labels among R's levels, or None if it has labels of its own."""
        labels = self._port[name].astype("category").cat.categories
        positions = np.asarray(match_labels(labels, self._r[name].cat.categories))
        is_own = (positions < 0).all() or ((positions < 0).any() and not _is_factor(self._port[name]))
        return None if is_own else positions

    def _matrices(self, shared: list[Any]) -> tuple[Array, Array]:
        def of_port(name: Any) -> Array:
            column = self._port[name]
            if not _is_factor(self._r[name]):
                return column.astype(float).to_numpy() if _is_factor(column) else _numbers(column)
            codes, positions = column.astype("category").cat.codes.to_numpy(), self._positions(name)
            if positions is None:  # its own labels stand for R's in their order
                ours = self._r[name].cat
                used, n_labels = np.unique(ours.codes[ours.codes >= 0]), codes.max(initial=-1) + 1
                positions = used if len(used) == n_labels else np.arange(n_labels)
            return np.asarray(np.append(positions, np.nan)[codes])

        return np.column_stack([_numbers(self._r[name]) for name in shared]), np.column_stack([*map(of_port, shared)])

    def _unequal(self, ours: Array, theirs: Array) -> Array:
        return np.asarray(~np.isclose(theirs, ours, self._tolerance, 0, equal_nan=True))

    def _values(self, shared: list[Any]) -> str:
        if not shared:
            return ""
        ours, theirs = self._matrices(shared)
        if not (unequal := self._unequal(ours, theirs)).any():
            return ""
        row, column = (int(each) for each in np.argwhere(unequal)[0])
        name, n_columns = shared[column], int(unequal.any(axis=0).sum())
        rows = [Counter(map(bytes, np.nan_to_num(side, nan=0.123).astype("f4", order="C"))) for side in (ours, theirs)]
        is_reversed = n_columns == 1 and unequal[:, column].all() and len(np.unique(ours[:, column])) == 2
        if is_reversed and set(ours[:, column]) == set(theirs[:, column]):
            return f"{self._name(name)} is coded the other way round in the port"
        if rows[0] == rows[1] and not self._unequal(np.sort(ours, 0), np.sort(theirs, 0)).any():
            return f"{OTHER_ORDER}, from row {row + 1:,}"
        for other in np.flatnonzero(unequal.any(axis=0)):
            if not self._unequal(ours[:, column], theirs[:, other]).any():
                return f"the columns are in another order: the port has R's {name} as its column {other + 1}"
        n_other = (rows[1] - rows[0]).total()
        if n_columns > max(1, len(shared) / 2) and 0 < n_other < len(ours):
            return f"the port has other rows: {n_other:,} of its {len(ours):,} are not among R's, from row {row + 1:,}"
        shown = [self._shown(side[name].iloc[row]) for side in (self._r, self._port)]
        return (
            f"{self._name(name)} has {shown[0]} in R and {shown[1]} in the port at row {row + 1:,}. "
            f"It differs in {unequal[:, column].sum():,} of {len(ours):,} rows"
            + f", and {n_columns - 1} more columns differ, so these may be other rows"
            * (n_columns > 2)
        )

    @staticmethod
    def _shown(value: Any) -> str:
        return "NA" if pd.isna(value) else repr(value.item() if isinstance(value, np.generic) else value)

    def _levels(self, name: Any) -> str:
        if not (self._is_fit and _is_factor(self._r[name])) or (positions := self._positions(name)) is None:
            return ""
        ours, theirs = self._r[name].cat.categories, self._port[name].astype("category").cat.categories
        if (places := np.flatnonzero(np.diff(positions[positions >= 0]) < 0)).size:
            first, second = ours[positions[positions >= 0][places[0] : places[0] + 2]]
            where = "" if name == 0 else f" of {name}"
            return f"the levels{where} are in another order: R has {second!r} before {first!r}, and the port after it"
        if self._is_typed and len(ours) != len(theirs):
            return f"{self._name(name)} has {len(ours)} levels in R and {len(theirs)} in the port"
        return ""

    def _coding(self, name: Any) -> str:
        patterns = self._port.groupby(self._coded[name], dropna=False).ngroup()
        n_pairs = len(set(zip(patterns, self._r[name].cat.codes, strict=True)))
        if n_pairs == patterns.nunique() == self._r[name].nunique(dropna=False):
            return ""
        return f"the port's columns {_listed(self._coded[name])} do not stand for R's factor {name}"
