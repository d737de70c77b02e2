from argparse import ArgumentParser
from pathlib import Path

from parity.options.common import add_reports

PURPOSE = "check a paper's figures against each other and, given its data, against a rerun"


def add_to(command: ArgumentParser) -> None:
    command.add_argument("claims", nargs="?", type=Path, metavar="CLAIMS.toml", help="the figures, as printed")
    command.add_argument("--init", action="store_true", help="write a commented template, by default to claims.toml")
    command.add_argument("--data", type=Path, metavar="FILE", help="use this file, not the one that the claims name")
    command.add_argument("--live", action="store_true", help="rerun in R, installing it if need be")
    command.add_argument("--seeds", type=int, metavar="N", help="for an analysis with no seed (default 100; live, 10)")
    add_reports(command)
