"""A column as numbers or as a factor, unless it looks like a mistake."""

import re
import shlex

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.reading.cells import MISSING, Column, is_numeral, is_text
from parity.reading.names import counted, folded, spelt
from parity.reading.sheet import TEXT

_MANY = 10  # more distinct values than a set of groups tends to have
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    rf"|\d\d?[-. ]*{_MONTH}[-, ]*\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[ t].*)?"
)
_DRESSED_NUMBER = r"\W*\d[\d\W]*[a-z/]{0,6}"  # such as <5, 12%, 1 234 or 70 kg


def is_factor(column: Column) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def as_predictor(column: Column) -> Column:
    name = shlex.quote(str(column.name))
    advice = f"leave it out with --drop {name}, or use it as a factor with --factors {name}"
    if column.isna().all():
        raise InputError(f"Column {column.name!r} is empty. Leave it out with --drop {name}.")
    if _holds_dates(column):
        raise InputError(f"Column {column.name!r} holds dates. Turn them into numbers, {advice}.")
    return as_checked_factor(column, advice) if is_text(column) or is_factor(column) else as_numbers(column)


def as_numbers(column: Column) -> Column:
    """Logicals count as 0 and 1, and durations in days."""
    if _holds_dates(column):
        raise InputError(f"Column {column.name!r} holds dates. Give a column of durations, such as days since entry.")
    if is_text(column) or is_factor(column):
        text = column.astype(TEXT)
        column = text.mask(text.isin(MISSING))
        if stray := _stray_word(column, is_numeral(column)) or _stray_word(column, ~column.str.contains(",", na=False)):
            raise InputError(f"{stray} Correct it, or empty the cell if the value is missing.")
    elif column.dtype.kind not in "biufm":
        raise InputError(f"Column {column.name!r} holds values of type {column.dtype}. Turn them into numbers or text.")
    numbers = pd.to_timedelta(column) / pd.Timedelta(days=1) if column.dtype.kind == "m" else column
    numbers = pd.Series(numbers.to_numpy(object if is_text(column) else float, na_value=np.nan), column.index, float)
    refuse_rows(column, numbers.abs() == np.inf, "an infinite value")
    return numbers


def as_factor(column: Column) -> Column:
    """As R's `factor` in the C locale: numbers by size, text by code point. A factor keeps its levels."""
    factor = column if is_factor(column) else column.astype("category")
    labels = [spelt(level) for level in factor.cat.categories]
    if len(set(labels)) < len(labels):
        raise InputError(f"Column {column.name!r} has levels that read the same as text. Rename them.")
    return pd.Series(pd.Categorical.from_codes(factor.cat.codes, pd.Index(labels), factor.cat.ordered), column.index)


def as_checked_factor(column: Column, advice: str) -> Column:
    """`advice` completes a sentence with the ways round a refusal."""
    if is_text(column) and _is_meant_as_numbers(column.dropna()):
        if stray := _stray_word(column, is_numeral(column)):
            raise InputError(f"{stray} Correct or empty the cell, {advice}.")
        if column.nunique() > _MANY:
            raise InputError(
                f"Column {column.name!r} is text, with {column.nunique():,} different values that all look like "
                f"numbers. Store them as numbers, {advice}."
            )
    distinct, rows = column.nunique(), column.count()
    if (distinct > _MANY and 2 * distinct >= rows) or (is_text(column) and distinct == rows > _MANY / 2):
        raise InputError(
            f"Column {column.name!r} looks like an ID or free text, with {distinct:,} different values in "
            f"{rows:,} rows. Group its values, {advice}."
        )
    if is_text(column):
        _refuse_respellings(column, advice)
    return as_factor(column)


def looks_like_an_id(name: str, numbers: Column) -> bool:
    """Whole numbers, all different, that either count the rows or are named like an ID."""
    if is_factor(numbers) or len(numbers) <= _MANY:
        return False
    named = re.search(r"(?i:\bid\b|_id$|^id_)|[a-z]I[dD]$", name)
    return bool((numbers.diff().iloc[1:] == 1).all() or (named and numbers.is_unique and (numbers % 1 == 0).all()))


def refuse_rows(column: Column, bad: Column, what: str) -> None:
    if bad.any():
        row = bad.idxmax()
        raise InputError(
            f"Column {column.name!r} has {what}, {spelt(column[bad].iloc[0])}, in row {row}{_and_others(bad)}. "
            "Correct it, or empty the cell if the value is missing."
        )


def _and_others(bad: Column) -> str:
    return f" (and in {counted(int(bad.sum()) - 1, 'other row')})" if bad.sum() > 1 else ""


def _holds_dates(column: Column) -> bool:
    if is_text(column):
        return bool(2 * column.str.lower().str.fullmatch(_DATE, na=False).sum() > column.count())
    return column.dtype.kind == "M"


def _is_meant_as_numbers(text: Column) -> bool:
    dressed = text.drop_duplicates().str.lower().str.fullmatch(_DRESSED_NUMBER)
    return bool(is_numeral(text).mean() >= 0.5 or (dressed.sum() > _MANY and dressed.mean() >= 0.5))


def _stray_word(text: Column, is_plain: Column) -> str | None:
    if not (stray := text.notna() & ~is_plain).any():
        return None
    row, word = stray.idxmax(), text[stray].iloc[0][:40]
    return f"Column {text.name!r} should hold plain numbers, but row {row} has {word!r}{_and_others(stray)}."


def _refuse_respellings(text: Column, advice: str) -> None:
    """Male and male are probably one level, but Aa and aa are two, so neither is assumed."""
    seen: dict[str, str] = {}
    for row, label in text.dropna().drop_duplicates().items():
        if (first := seen.setdefault(folded(label).rstrip("."), label)) != label:
            raise InputError(
                f"Column {text.name!r} has both {first!r} and, in row {row}, {label!r}, which differ only in case, "
                f"spacing, a full stop or the form of a letter. Spell them alike, {advice}."
            )
