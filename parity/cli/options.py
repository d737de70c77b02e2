"""Options that several commands share."""

import functools
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from parity.ground.files import ANSWERS_FOLDER


def add_cases(command: ArgumentParser) -> None:
    command.add_argument(
        "pattern", nargs="?", default="", metavar="PATTERN", help="part of a case's name; * and ? are wildcards"
    )
    command.add_argument(
        "--fixtures", type=Path, default=ANSWERS_FOLDER, metavar="DIR", help="use this folder, not the shipped one"
    )


def add_r(command: ArgumentParser, purpose: str) -> None:
    choices = "your own R or Rscript, a pinned randomForestSRC (3.6.0 or 3.4.1), or a Python with rpy2"
    command.add_argument("--r", metavar="VERSION|PATH", help=f"{purpose}: {choices}")


def in_chosen_r(run: Callable[[Namespace], int]) -> Callable[[Namespace], int]:
    """Makes --r hold for every R that the command starts, such as one that opens a data file."""

    @functools.wraps(run)
    def chosen(options: Namespace) -> int:
        from parity.judging.environments import as_default

        with as_default(options.r):
            return run(options)

    return chosen


def add_timeout(command: ArgumentParser, default: float | None) -> None:
    purpose = f"stop R or the candidate if one run takes longer (default: {default or 'no limit'})"
    command.add_argument("--timeout", type=float, default=default, metavar="SECONDS", help=purpose)


def add_reports(command: ArgumentParser) -> None:
    """`publish` acts on these."""
    command.add_argument("--json", type=Path, metavar="FILE", help="write the verdicts as JSON")
    command.add_argument("--junit", type=Path, metavar="FILE", help="write the verdicts as JUnit XML")
    command.add_argument("--html", type=Path, metavar="FILE", help="write them as one self-contained page")


def add_settings(command: ArgumentParser, example: str = "ntree=100") -> None:
    """`options.settings` then holds the texts for `parse_settings`."""
    purpose = f"an argument of R's call, such as {example}; may be repeated"
    command.add_argument("--set", dest="settings", action="append", default=[], metavar="NAME=VALUE", help=purpose)


def add_data(command: ArgumentParser, roles: Mapping[str, str]) -> None:
    """Options that say which data to use. `roles` names the outcome's columns, each with its help."""
    command.add_argument(
        "data", type=Path, metavar="DATA", help="a CSV, TSV, Excel, Parquet, RDS, RData, Stata, SPSS or SAS file"
    )
    command.add_argument("--table", metavar="NAME", help="the Excel sheet or RData object, if there are several")
    for role, purpose in roles.items():
        command.add_argument(f"--{role}", required=True, metavar="COLUMN", help=purpose)
    for flag, metavar, purpose in (
        ("--event-value", "VALUE,...", "what marks an event, unless the coding is 0/1, true/false or yes/no"),
        ("--predictors", "COLUMN,...", "use only these columns as predictors, in this order"),
        ("--drop", "COLUMN,...", "leave these columns out"),
        ("--factors", "COLUMN,...", "treat these columns as factors, whatever they hold"),
    ):
        # The reader splits at commas, because only it can tell whether a comma is part of a name.
        command.add_argument(flag, action="append", metavar=metavar, help=purpose)


def given_to(job: Any, options: Namespace) -> Any:
    """A job whose fields are named after the options."""
    return job(**{each.name: getattr(options, each.name) for each in fields(job)})
