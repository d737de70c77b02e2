"""Which rows had the event. Only 0/1, true/false and yes/no speak for themselves."""

import shlex
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.reading.cells import Column, is_text
from parity.reading.columns import as_checked_factor, as_factor
from parity.reading.names import counted, folded, listed, split_commas
from pyimpl.labels import looks_like_a_measurement

_YES, _NO = {"1.0", "true", "yes"}, {"0.0", "false", "no"}
_LARGEST_CAUSE = 2**31 - 1


def event_labels(column: Column, event_value: object) -> list[str]:
    """The labels, as `as_factor` spells them, that mark an event."""
    labels = _present(column)
    if event_value is None:
        if not _speaks_for_itself(labels):
            raise InputError(_unknown_coding(column, labels))
        return [label for label in labels if _meaning(label) in _YES]
    chosen = []
    for typed in split_commas(event_value, labels) or [""]:
        # As text, 250.1 and 250.10 are two labels.
        matches = [label for label in labels if folded(label) == folded(typed)]
        if not (matches := matches or [label for label in labels if _meaning(label) == _meaning(typed)]):
            raise InputError(
                f"Column {column.name!r} never holds {typed!r}, so that marks no events. "
                f"Choose --event-value from {listed(labels, 20)}."
            )
        chosen += matches
    return [label for label in labels if label in chosen]


def as_causes(column: Column, event_value: object, codes: Mapping[str, str]) -> Column:
    """0 for censoring, and otherwise a cause's own code, or its place in `event_value`.

    `codes` give the labels of a Stata, SPSS or SAS file's numbers.
    """
    factor, labels = as_factor(column), _present(column)
    if event_value is None:
        numbers = {label: code for code, label in codes.items() if list(codes.values()).count(label) == 1}
        status = {label: _whole_number(numbers.get(label, label)) for label in labels}
        if odd := [label for label, code in status.items() if code < 0]:
            raise InputError(
                f"Column {column.name!r} is not coded 0, 1, 2, ...: row {(factor == odd[0]).idxmax()} has {odd[0]!r}. "
                f"Its values are {tally(factor)}. List the causes in order with --event-value."
            )
    else:
        status = {}
        for position, typed in enumerate(split_commas(event_value, labels) or [""], 1):
            if (own := event_labels(column, [typed]))[0] in status:
                raise InputError(f"--event-value names {own[0]!r} twice. List each cause once.")
            status |= dict.fromkeys(own, position)
    by_level = [status.get(label, 0) for label in factor.cat.categories]
    return pd.Series(np.array([*by_level, 0], np.int64)[factor.cat.codes], column.index)


def _whole_number(label: str) -> int:
    """-1 if it is none, or is negative."""
    with suppress(ValueError):
        if (number := float(label)).is_integer() and 0 <= number <= _LARGEST_CAUSE:
            return int(number)
    return -1


def labels_of_codes(name: str, event_value: object, codes: Mapping[str, str]) -> object:
    """`event_value` with the label in place of each code. What is itself a label stays one."""
    if event_value is None or not codes:
        return event_value
    typed = split_commas(event_value, codes.values())
    meant, labels = set(map(_meaning, typed)), set(map(_meaning, codes.values()))
    named = {_meaning(code): label for code, label in codes.items() if _meaning(code) in meant - labels}
    for code, label in codes.items():
        if label in named.values() and _meaning(code) not in meant:
            raise InputError(
                f"In column {name!r}, code {code} also has the label {label!r}. Name it too, or relabel it."
            )
    return [named.get(_meaning(value), value) for value in typed]


def as_classes(column: Column, event_value: object, as_given: bool, needs_event: bool = True) -> Column:
    """Two classes have the event second. More stay apart, unless `event_value` sets some against the rest."""
    factor = as_factor(column).cat.remove_unused_categories()
    labels = list(factor.cat.categories)
    meanings = set(map(folded, labels))
    if event_value is None and len(meanings) > (2 if needs_event else 1) and not _speaks_for_itself(labels):
        if not as_given:
            _refuse_unlikely_classes(column)
        return factor
    events = event_labels(column, event_value) if len(meanings) > 1 else []
    others = [label for label in labels if label not in events]
    if not (events and others):
        raise InputError(f"Every row of {column.name!r} is in one class ({listed(labels)}). Two are needed.")
    codes = np.where(factor.isna(), -1, factor.isin(events))
    levels = pd.Index([_joined(others), _joined(events)])
    return pd.Series(pd.Categorical.from_codes(codes, levels, factor.cat.ordered), column.index)


def tally(factor: Column) -> str:
    return listed(f"{label} ({count:,})" for label, count in factor.value_counts(sort=False).items() if count)


def _present(column: Column) -> list[str]:
    return list(as_factor(column).cat.remove_unused_categories().cat.categories)


def _meaning(label: str) -> str:
    """The same for 1 and 1.0, and for Dead and dead."""
    with suppress(ValueError):
        return str(float(label) + 0.0)
    return folded(label)


def _speaks_for_itself(labels: list[str]) -> bool:
    return all(_meaning(label) in _YES | _NO for label in labels)


def _joined(labels: list[str]) -> str:
    spellings = {folded(label): label for label in reversed(labels)}
    return " or ".join(label for label in labels if label in spellings.values())


def _unknown_coding(column: Column, labels: list[str]) -> str:
    factor = as_factor(column)
    odd = factor.isin([label for label in labels if not _speaks_for_itself([label])])
    return (
        f"Column {column.name!r} is not coded 0/1, true/false or yes/no: row {odd.idxmax()} has "
        f"{factor[odd].iloc[0]!r}. Its values are {tally(factor)}. Say which mark an event with --event-value."
    )


def _refuse_unlikely_classes(column: Column) -> None:
    advice = f"choose the event with --event-value, or keep every class with --factors {shlex.quote(str(column.name))}"
    if is_text(column):
        as_checked_factor(column, advice)
    elif looks_like_a_measurement(column):
        raise InputError(
            f"Column {column.name!r} looks like a measurement, with {counted(column.nunique(), 'different number')}. "
            f"Name a column of classes, {advice}."
        )
