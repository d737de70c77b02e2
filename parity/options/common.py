"""Options that several commands share."""

from argparse import ArgumentParser
from pathlib import Path

from parity.files import ANSWERS_FOLDER


def add_cases(command: ArgumentParser) -> None:
    command.add_argument(
        "pattern", nargs="?", default="", metavar="PATTERN", help="part of a case's name; * and ? are wildcards"
    )
    command.add_argument(
        "--fixtures", type=Path, default=ANSWERS_FOLDER, metavar="DIR", help="use this folder, not the shipped one"
    )


def add_r(command: ArgumentParser, purpose: str) -> None:
    choices = "a pinned randomForestSRC (3.6.0 or 3.4.1), or a Python of your own with rpy2"
    command.add_argument("--r", metavar="VERSION|PATH", help=f"{purpose}: {choices}")


def add_timeout(command: ArgumentParser, default: float | None) -> None:
    purpose = f"stop R or the candidate if one run takes longer (default: {default or 'no limit'})"
    command.add_argument("--timeout", type=float, default=default, metavar="SECONDS", help=purpose)


def add_reports(command: ArgumentParser) -> None:
    """`publish` acts on these."""
    command.add_argument("--json", type=Path, metavar="FILE", help="write the verdicts as JSON")
    command.add_argument("--junit", type=Path, metavar="FILE", help="write the verdicts as JUnit XML")
    command.add_argument("--html", type=Path, metavar="FILE", help="write them as one self-contained page")
