"""parity r"""

import json
import sys
from argparse import ArgumentParser, Namespace

from parity.cli.options import add_r
from parity.ground.verdict import AGREED, NOT_ESTABLISHED

PURPOSE = "install the pinned R, or show the state of that R or your own"


def add_to(command: ArgumentParser) -> None:
    command.add_argument("action", choices=["install", "status"])
    add_r(command, "which R")


_PACKAGES = ("randomForestSRC", "pec", "survival", "ada", "rpart", "tree")


def run(options: Namespace) -> int:
    from parity.judging.environments import chosen_environment
    from rbridge import PinnedEnvironment, RBridgeError, RSession
    from rbridge.pins import platform_has_pins

    environment = chosen_environment(options.r)
    only_looks = options.action == "status" and platform_has_pins()  # elsewhere `prepare` says what to do
    if only_looks and isinstance(environment, PinnedEnvironment) and not environment.is_ready():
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
    if absent and not isinstance(environment, PinnedEnvironment):
        print(f"To add what is missing, run this in that R: install.packages(c({json.dumps(absent)[1:-1]}))")
    return NOT_ESTABLISHED if any(map(environment.should_have, absent)) else AGREED
