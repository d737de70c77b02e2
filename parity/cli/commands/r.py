"""parity r"""

import sys
from argparse import ArgumentParser, Namespace

from parity.cli.options import add_r
from parity.ground.verdict import AGREED, NOT_ESTABLISHED

PURPOSE = "install the pinned R, or show its state"


def add_to(command: ArgumentParser) -> None:
    command.add_argument("action", choices=["install", "status"])
    add_r(command, "which R")


_PACKAGES = ("randomForestSRC", "pec", "survival", "ada", "rpart", "tree")


def run(options: Namespace) -> int:
    from parity.judging.environments import chosen_environment
    from rbridge import PinnedEnvironment, RBridgeError, RSession

    environment = chosen_environment(options.r)
    if options.action == "status" and isinstance(environment, PinnedEnvironment) and not environment.is_ready():
        print(f"R is not installed in {environment}. Run `{environment.install_command}`.")
        return NOT_ESTABLISHED
    with RSession(environment) as session:
        try:
            versions = session.versions(_PACKAGES)
        except RBridgeError as error:
            print(f"parity: {error}", file=sys.stderr)
            return NOT_ESTABLISHED
    print(f"R runs from {environment}.")
    for name, version in versions.items():
        print(f"  {name:<17}{version}")
    absent = [name for name, version in versions.items() if version == "not installed"]
    return NOT_ESTABLISHED if any(map(environment.should_have, absent)) else AGREED
