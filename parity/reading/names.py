"""Matching what the user typed to the names and values in a file."""

import difflib
from collections.abc import Iterable, Sequence

from parity.errors import InputError


def folded(text: object) -> str:
    """Without the differences of case and spacing that people overlook."""
    return " ".join(str(text).split()).casefold()


def listed(items: Iterable[object], most: int = 8) -> str:
    shown = [str(item) for item in items]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def find_column(columns: Iterable[str], typed: str) -> str:
    """The file's own spelling of a column's name. `columns` may be a data frame."""
    return find_name(list(columns), typed, "column")


def find_name(names: Sequence[str], typed: str, kind: str) -> str:
    if typed in names:
        return typed
    matches = [name for name in names if folded(name) == folded(typed)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"{typed!r} could be the {kind} {' or '.join(map(repr, matches))}. Type it exactly.")
    spellings = {folded(name): name for name in names}
    close = difflib.get_close_matches(folded(typed), spellings, n=1)
    hint = f" Did you mean {spellings[close[0]]!r}?" if close else ""
    raise InputError(f"There is no {kind} {typed!r}.{hint} Choose from {listed(names, 40)}.")


def split_commas(typed: object, known: Iterable[str]) -> list[str]:
    """One item, a list, or either with commas, as a flat list. A comma within a known name separates nothing."""
    whole = {folded(name) for name in known}
    items = map(str, typed) if isinstance(typed, Iterable) and not isinstance(typed, str) else [str(typed)]
    parts = (part for item in items for part in ([item] if folded(item) in whole else item.split(",")))
    return [part for part in parts if part.strip()]


def find_columns(columns: Iterable[str], typed: Iterable[str]) -> list[str]:
    names = list(columns)
    return list(dict.fromkeys(find_column(names, name) for name in split_commas(typed, names)))
