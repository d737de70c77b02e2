"""The command line. Commands are imported only once chosen, which keeps --help quick."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from parity.errors import InputError
from parity.files import ANSWERS_FOLDER
from parity.verdict import BAD_INPUT, NOT_ESTABLISHED

_INTERRUPTED = 130
_EXIT_STATUSES = "Exit status: 0 all agreed, 1 something differs, 2 bad input, 3 could not be established."


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="parity", description="Prove that Python gives R's models and figures.", epilog=_EXIT_STATUSES
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add_case_command(name: str, purpose: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=purpose, epilog=_EXIT_STATUSES)
        command.add_argument(
            "pattern", nargs="?", default="", metavar="PATTERN", help="part of a case's name; * and ? are wildcards"
        )
        command.add_argument(
            "--fixtures", type=Path, default=ANSWERS_FOLDER, metavar="DIR", help="use this folder, not the shipped one"
        )
        return command

    check = add_case_command("check", "judge the built-in cases against R's recorded answers, or against live R")
    check.add_argument("--live", action="store_true", help="ask R, installing it if need be; checks the fixtures too")
    check.add_argument("--json", type=Path, metavar="FILE", help="write the verdicts as JSON")
    check.add_argument("--junit", type=Path, metavar="FILE", help="write the verdicts as JUnit XML")

    record = add_case_command("record", "have R write the fixtures; changes to existing ones are shown first")
    record.add_argument("--accept", action="store_true", help="replace the fixtures that have changed")

    r = commands.add_parser("r", help="install the pinned R, or show its state")
    r.add_argument("action", choices=["install", "status"])
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    try:
        if options.command == "r":
            from parity.commands.r import run
        elif options.command == "record":
            from parity.commands.record import run
        else:
            from parity.commands.check import run
        return run(options)
    except InputError as error:
        print(f"parity: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("\nparity: interrupted. No file was left half written, and R has been stopped.", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:  # as in `parity check | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return NOT_ESTABLISHED
