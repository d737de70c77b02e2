"""parity r install|status"""

import sys
from argparse import Namespace

from parity.environments import chosen_environment
from parity.verdict import AGREED, NOT_ESTABLISHED
from rbridge import PinnedEnvironment, RBridgeError, RSession

_PACKAGES = ("randomForestSRC", "pec", "survival", "ada", "rpart", "tree")


def run(options: Namespace) -> int:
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
