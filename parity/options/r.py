from argparse import ArgumentParser

PURPOSE = "install the pinned R, or show its state"


def add_to(command: ArgumentParser) -> None:
    command.add_argument("action", choices=["install", "status"])
