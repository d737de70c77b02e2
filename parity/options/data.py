"""Options that say which data to use. `parity.reading.cohort_from` acts on them."""

from argparse import ArgumentParser
from pathlib import Path


def add_survival_data(command: ArgumentParser) -> None:
    _add_file(command)
    command.add_argument("--time", required=True, metavar="COLUMN", help="the time to event or to censoring")
    command.add_argument("--event", required=True, metavar="COLUMN", help="whether the event occurred")
    _add_choices(command)


def add_class_data(command: ArgumentParser) -> None:
    _add_file(command)
    command.add_argument("--outcome", required=True, metavar="COLUMN", help="the class of each row")
    _add_choices(command)


def _add_file(command: ArgumentParser) -> None:
    command.add_argument(
        "data", type=Path, metavar="DATA", help="a CSV, TSV, Excel, Parquet, RDS, RData, Stata, SPSS or SAS file"
    )
    command.add_argument("--table", metavar="NAME", help="the Excel sheet or RData object, if there are several")


def _add_choices(command: ArgumentParser) -> None:
    for flag, metavar, purpose in (
        ("--event-value", "VALUE,...", "what marks an event, unless the coding is 0/1, true/false or yes/no"),
        ("--predictors", "COLUMN,...", "use only these columns as predictors, in this order"),
        ("--drop", "COLUMN,...", "leave these columns out"),
        ("--factors", "COLUMN,...", "treat these columns as factors, whatever they hold"),
    ):
        # The reader splits at commas, because only it can tell whether a comma is part of a name.
        command.add_argument(flag, action="append", metavar=metavar, help=purpose)
