from argparse import ArgumentParser
from pathlib import Path

from parity.options.common import add_reports, add_timeout

PURPOSE = "look for generated data on which pyimpl or your code disagrees with live R, and shrink it"


def add_to(command: ArgumentParser) -> None:
    add = command.add_argument
    add("procedure", nargs="?", metavar="PROCEDURE", help="such as forest or concordance (default: all)")
    add("--candidate", metavar="MODULE:NAME", help="judge your own code, not pyimpl")
    add("--convention", default="", metavar="NAME", help="for concordance or brier: generate only this convention")
    add("--seed", type=int, metavar="N", help="repeat a search (default: a new seed, which is printed)")
    add("--examples", type=int, default=100, metavar="N", help="cases for each procedure (default: %(default)s)")
    add("--shrink-seconds", type=float, default=30, metavar="S", help="time for shrinking (default: %(default)s)")
    add("--out", type=Path, default="parity-cases", metavar="DIR", help="where to save a case (default: %(default)s)")
    add_timeout(command, 120)
    add_reports(command)
