"""Matching what the user typed to the names and values in a file."""

import difflib
import unicodedata
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from parity.errors import InputError


def spaced(text: object) -> str:
    """With single spaces between words, and none around them."""
    return " ".join(str(text).split())


def folded(text: object) -> str:
    """Without the differences of case and spacing that people overlook."""
    return unicodedata.normalize("NFKC", spaced(text)).casefold()


def spelt(value: object) -> str:
    """As R prints it: TRUE, and 2 for 2.0."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def listed(items: Iterable[object], most: int = 8) -> str:
    shown = [text if text.isprintable() else repr(text) for text in map(str, items)]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def find_column(columns: Iterable[Hashable], typed: str) -> str:
    """Find a column by name, overlooking differences of case and spacing.

    Parameters
    ----------
    columns : data frame or iterable of str
        The names to search.
    typed : str
        The name as it was typed.

    Returns
    -------
    str
        The data's own spelling of the name.

    Raises
    ------
    InputError
        If no column matches, or several do.
    """
    return find_name(list(map(str, columns)), typed, "column")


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


def find_table(names: Sequence[str], typed: str | None, kind: str) -> str:
    """The sheet or object to read, which is never guessed among several."""
    if not names:
        raise InputError(f"It holds no {kind}. Check that it is the file you meant.")
    if typed is None and len(names) > 1:
        raise InputError(f"It holds more than one {kind}. Choose from {listed(names, 40)} with --table.")
    return names[0] if typed is None else find_name(names, typed, kind)


def split_commas(typed: object, known: Iterable[str]) -> list[str]:
    """One item, a list, or either with commas, as a flat list. A comma within a known name separates nothing."""
    whole = {folded(name) for name in known}
    items = map(str, typed if isinstance(typed, Iterable) and not isinstance(typed, str) else [typed])
    parts = (part for item in items for part in ([item] if folded(item) in whole else item.split(",")))
    return [part for part in parts if part.strip()]


def find_columns(columns: Iterable[Hashable], typed: Iterable[str]) -> list[str]:
    names = list(map(str, columns))
    return list(dict.fromkeys(find_column(names, name) for name in split_commas(typed, names)))
