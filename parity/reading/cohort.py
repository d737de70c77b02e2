"""A cohort: the rows and columns that a procedure is given, and an account of how they were chosen."""

from argparse import Namespace
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack

import pandas as pd

from parity.errors import InputError
from parity.reading.cells import Column, are_codes
from parity.reading.columns import as_factor, as_numbers, as_predictor, is_factor, looks_like_an_id, refuse_rows
from parity.reading.names import counted, find_column, find_columns, listed
from parity.reading.outcomes import as_causes, as_classes, event_labels, labels_of_codes, tally
from parity.reading.tables import Data, load
from pyimpl.arrays import Array

_MOST_CAUSES_LISTED = 10


@dataclass(frozen=True, eq=False)
class Cohort:
    """The rows and columns of your data that a procedure is given.

    Attributes
    ----------
    frame : DataFrame
        The predictors, followed by `time` and `event`, or by `y`.
    rows : ndarray of shape (n_rows,)
        Each row's number in your table: as a spreadsheet shows it for text and Excel files, and otherwise counted from
        1.
    statement : tuple of str
        An account of what was used and what was dropped, as lines of text.
    """

    frame: pd.DataFrame
    rows: Array
    statement: tuple[str, ...]


class Choices(TypedDict, total=False):
    """Several names or values come as a list, or as text with commas."""

    event_value: object
    predictors: Iterable[str] | None
    drop: Iterable[str] | None
    factors: Iterable[str] | None
    keep_incomplete: bool
    keep_classes: bool  # two classes stay in R's order, for a job in which neither need be the event
    table: str | None


def survival_cohort(data: Data, time: str, event: str, **choices: Unpack[Choices]) -> Cohort:
    """Read data that has a survival outcome.

    Parameters
    ----------
    data : data frame or path
        A pandas, Polars or Arrow table, or the path of a data file.
    time : str
        The column of times.
    event : str
        The column that says whether the event occurred.
    **choices
        `event_value` gives the values that mark an event. `predictors` names the only columns to use, in order, and
        `drop` names columns to leave out. `factors` names columns to make factors, whatever they hold. `table` names
        the sheet or R data frame in a file that has several. `keep_incomplete=True` keeps rows that lack a predictor.
        Give several names or values as a list, or as text with commas.

    Returns
    -------
    Cohort
        The usable rows, with an account of how they were chosen.

    Raises
    ------
    InputError
        If the data cannot be read, or a column is missing or doubtful.
    """
    selection = Selection(data, [time, event], choices)
    times, codes = _times(selection.outcomes[0]), selection.outcomes[1]
    labels, events = as_factor(codes), event_labels(codes, selection.event_value)
    frame = selection.frame({"time": times, "event": labels.isin(events).astype("int64")})
    used, occurred = labels.loc[frame.index], frame["event"] == 1
    if not occurred.any():
        raise InputError(
            f"Column {codes.name!r} has no events in the {counted(len(frame), 'row')} that can be used, only "
            f"{tally(used)}. Check --event and --event-value."
        )
    summary = f"Events: {occurred.sum():,}, where {codes.name} is {_values(used[occurred])}."
    return selection.cohort(frame, f"{summary} {_censored(used[~occurred])}")


def competing_cohort(data: Data, time: str, event: str, **choices: Unpack[Choices]) -> Cohort:
    """Read data in which each event has one of several causes.

    Parameters
    ----------
    data : data frame or path
        A pandas, Polars or Arrow table, or the path of a data file.
    time : str
        The column of times.
    event : str
        The column of statuses, with 0 for censoring and 1, 2, ... for the causes.
    **choices
        The same choices as for `survival_cohort`. For any other coding, `event_value` lists the causes, which become
        1, 2, ... in that order. Every other value is then censoring.

    Returns
    -------
    Cohort
        The usable rows, with an account of how they were chosen. The column `event` holds the statuses.

    Raises
    ------
    InputError
        If the data cannot be read, a column is missing or doubtful, or there are not two causes.
    """
    selection = Selection(data, [time, event], choices)
    times, codes = _times(selection.outcomes[0]), selection.outcomes[1]
    status = as_causes(codes, selection.event_value, selection.value_codes)
    frame = selection.frame({"time": times, "event": status})
    used, status = as_factor(codes).loc[frame.index], frame["event"]
    if len(causes := sorted(set(status) - {0})) < 2:
        raise InputError(
            f"Column {codes.name!r} has {counted(len(causes), 'cause')} in the {counted(len(frame), 'row')} that can "
            f"be used, and competing risks need two. Its values are {tally(used)}. Check --event and --event-value."
        )
    lines = [
        f"Cause {position}: {(status == code).sum():,}, where {codes.name} is {_values(used[status == code])}."
        for position, code in enumerate(causes[:_MOST_CAUSES_LISTED], 1)
    ]
    lines += [f"There are {len(causes):,} causes in all."] * (len(causes) > _MOST_CAUSES_LISTED)
    return selection.cohort(frame, " ".join([*lines, _censored(used[status == 0])]))


def _times(written: Column) -> Column:
    times = as_numbers(written)
    refuse_rows(written, times < 0, "a negative time")
    return times


def _censored(labels: Column) -> str:
    return f"Censored: {len(labels):,}, where it is {_values(labels)}." if len(labels) else "Censored: none."


def class_cohort(data: Data, outcome: str, **choices: Unpack[Choices]) -> Cohort:
    """Read data whose outcome is a class.

    Parameters
    ----------
    data : data frame or path
        A pandas, Polars or Arrow table, or the path of a data file.
    outcome : str
        The column of classes.
    **choices
        The same choices as for `survival_cohort`. With `keep_classes=True`, two classes stay in R's order and neither
        need be named as the event.

    Returns
    -------
    Cohort
        The usable rows, with an account of how they were chosen.

    Raises
    ------
    InputError
        If the data cannot be read, or a column is missing or doubtful.
    """
    selection = Selection(data, [outcome], choices)
    (column,) = selection.outcomes
    as_given, needs_event = column.name in selection.factors, not choices.get("keep_classes")
    frame = selection.frame({"y": as_classes(column, selection.event_value, as_given, needs_event)})
    classes = frame["y"]
    if classes.nunique() < 2:
        raise InputError(
            f"The rows that can be used are all in one class of {column.name!r}: {tally(classes)}. "
            "Leave out the predictors that the other rows lack, with --drop."
        )
    levels = classes.cat.categories
    event = f" Events: {(classes == levels[1]).sum():,}, the class {levels[1]}." if len(levels) == 2 else ""
    return selection.cohort(frame, f"Classes of {column.name}: {tally(classes)}.{event}")


def cohort_from(options: Namespace, **overrides: Any) -> Cohort:
    """Read the data that a command's options describe.

    Parameters
    ----------
    options : argparse.Namespace
        The parsed options. They hold `data`, either `outcome` or `time` and `event`, and any choices of
        `survival_cohort`.
    **overrides
        Values to use in place of those in `options`.

    Returns
    -------
    Cohort
        The usable rows, with an account of how they were chosen.
    """
    given = vars(options) | overrides
    choices = {name: given[name] for name in Choices.__annotations__ if name in given}
    if given.get("outcome") is not None:
        return class_cohort(given["data"], given["outcome"], **choices)
    return survival_cohort(given["data"], given["time"], given["event"], **choices)


class Selection:
    """The columns that the user's choices pick from a table."""

    def __init__(self, data: Data, outcomes: list[str], choices: Choices) -> None:
        if unknown := set(choices) - set(Choices.__annotations__):
            raise TypeError(f"Unknown argument {listed(unknown)}. Choose from {listed(Choices.__annotations__)}.")
        sheet = load(data, choices.get("table"))
        self._table, self._notes = sheet.frame, list(sheet.notes)
        self._keep_incomplete = choices.get("keep_incomplete", False)
        self._outcome_names = [find_column(self._table, name) for name in outcomes]
        if len(set(self._outcome_names)) < len(outcomes):
            raise InputError(f"--time and --event both name {self._outcome_names[0]!r}. They need a column each.")
        self.factors = self._find(choices.get("factors"))
        labels = {name: text for name, text in sheet.numerals.items() if name in self.factors}
        if labels := {name: text for name, text in labels.items() if are_codes(text, self._table[name])}:
            self._table = pd.DataFrame(dict(self._table.items()) | labels, copy=False)
        self.outcomes = [self._table[name] for name in self._outcome_names]
        event = self._outcome_names[-1]
        self.value_codes = sheet.codes.get(event, {})
        self.event_value = labels_of_codes(event, choices.get("event_value"), self.value_codes)
        self._names = self._predictor_names(choices.get("predictors"), self._find(choices.get("drop")))
        _refuse([sheet.faults[name] for name in self._outcome_names + self._names if name in sheet.faults])
        _refuse([f"Column {each.name!r} is empty. Name another." for each in self.outcomes if each.isna().all()])

    def frame(self, outcomes: dict[str, Column]) -> pd.DataFrame:
        """The usable rows, still under the user's row numbers."""
        predictors = {self._free_name(name, outcomes): column for name, column in self._predictors().items()}
        usable, _ = self._usable()
        return pd.DataFrame(predictors | outcomes, copy=False)[usable]

    def cohort(self, frame: pd.DataFrame, summary: str) -> Cohort:
        predictors = [(str(name), column) for name, column in frame.iloc[:, : len(self._names)].items()]
        factors = [f"{name} ({_levels(column)})" for name, column in predictors if is_factor(column)]
        lines = [f"Rows: {len(frame):,} used of {len(self._table):,}, {len(self._table) - len(frame):,} dropped."]
        lines += [*self._usable()[1], summary]
        if predictors:
            lines.append(f"Predictors: {len(predictors):,}. Factors: {'; '.join(factors) or 'none'}.")
        lines += [
            f"The predictor {name} looks like an ID or a row number. If it is one, leave it out with --drop."
            for name, column in predictors
            if looks_like_an_id(name, column)
        ]
        return Cohort(frame.reset_index(drop=True), frame.index.to_numpy(), (*lines, *self._notes))

    def _find(self, typed: Iterable[str] | None) -> list[str]:
        return [] if typed is None else find_columns(self._table, typed)

    def _predictor_names(self, typed: Iterable[str] | None, dropped: list[str]) -> list[str]:
        if typed is None:
            names = [name for name in self._table.columns if name not in self._outcome_names + dropped]
            if not names:
                raise InputError(f"No column is left to predict from, besides {listed(self._outcome_names)}. Add one.")
            return names
        names = [name for name in self._find(typed) if name not in dropped]
        if both := [name for name in names if name in self._outcome_names]:
            raise InputError(f"Column {both[0]!r} is the outcome, so it cannot be a predictor too. Choose another.")
        return names

    def _predictors(self) -> dict[str, Column]:
        """Every doubtful column is reported at once."""
        columns, faults = {}, []
        for name in self._names:
            try:
                columns[name] = (as_factor if name in self.factors else as_predictor)(self._table[name])
            except InputError as error:
                faults.append(str(error))
        _refuse(faults)
        return columns

    def _free_name(self, name: str, taken: Iterable[str]) -> str:
        if name not in taken:
            return name
        free = f"{name}.1"
        while free in self._table:
            free += ".1"
        self._notes.append(f"The predictor {name} is shown as {free}, since {name} stands for the outcome.")
        return free

    def _usable(self) -> tuple[Column, list[str]]:
        """Which rows can be used, and why the others cannot."""
        usable, reasons = pd.Series(True, self._table.index), []
        for what, names in (("the outcome", self._outcome_names), ("a predictor", self._names)):
            missing = self._table[names].isna()[usable]
            if not (lacking := missing.index[missing.any(axis="columns")]).empty:
                columns = listed(f"{name} ({count:,})" for name, count in missing.sum().items() if count)
                kept = self._keep_incomplete and names is self._names
                reasons.append(
                    f"{'Kept' if kept else 'Dropped'} {counted(len(lacking), 'row')} lacking {what}: {columns}. "
                    f"Row numbers: {listed(lacking, 5)}."
                )
                usable.loc[lacking] = kept
        if not usable.any():
            raise InputError(f"No row can be used. {' '.join(reasons)} Leave out the emptiest columns with --drop.")
        return usable, reasons


def _values(factor: Column) -> str:
    return tally(factor) if factor.nunique() > 1 else str(factor.iloc[0])


def _levels(factor: Column) -> str:
    return ("ordered: " if factor.cat.ordered else "") + listed(factor.cat.categories, 6)


def _refuse(faults: list[str]) -> None:
    if faults:
        more = [f"There are {len(faults) - 10:,} more such columns."] if len(faults) > 10 else []
        raise InputError("\n".join(faults[:10] + more))
