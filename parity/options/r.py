from argparse import ArgumentParser

from parity.options.common import add_r

PURPOSE = "install the pinned R, or show its state"


def add_to(command: ArgumentParser) -> None:
    command.add_argument("action", choices=["install", "status"])
    add_r(command, "which R")
