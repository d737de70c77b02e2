"""parity fuzz"""

import secrets
from argparse import ArgumentParser, Namespace
from pathlib import Path

from parity.cli.options import add_r, add_reports, add_timeout, given_to, in_chosen_r
from parity.cli.publish import publish
from parity.views import terminal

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
    add_r(command, "which R")
    add_timeout(command, 120)
    add_reports(command)


@in_chosen_r
def run(options: Namespace) -> int:
    from parity.fuzzing.run import Fuzz

    if options.seed is None:
        options.seed = secrets.randbelow(10**6)
        options.as_typed += f" --seed {options.seed}"
    fuzz, verdicts = given_to(Fuzz, options), []
    print(options.as_typed, flush=True)
    for verdict in fuzz.verdicts():
        print(terminal.describe(verdict), flush=True)
        verdicts.append(verdict)
    print(f"\n{terminal.summary(verdicts, 'procedure')}", flush=True)
    return publish(verdicts, options, "Generated cases against R")
