from argparse import ArgumentParser
from pathlib import Path

from parity.options.common import add_cases, add_r, add_reports, add_timeout

PURPOSE = "judge the built-in cases against R's recorded answers, or against live R"


def add_to(command: ArgumentParser) -> None:
    add_cases(command)
    command.add_argument("--live", action="store_true", help="ask R, installing it if need be; checks the fixtures too")
    add_r(command, "ask this R, and report what has changed between versions")
    command.add_argument("--cases", type=Path, metavar="DIR", help="judge the cases that `parity fuzz` saved there")
    command.add_argument("--candidate", metavar="MODULE:NAME", help="judge your own code, not pyimpl")
    add_timeout(command, 600)
    add_reports(command)
