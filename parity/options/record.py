from argparse import ArgumentParser

from parity.options.common import add_cases

PURPOSE = "have R write the fixtures; changes to existing ones are shown first"


def add_to(command: ArgumentParser) -> None:
    add_cases(command)
    command.add_argument("--accept", action="store_true", help="replace the fixtures that have changed")
