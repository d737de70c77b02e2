"""parity r install|status"""

import sys
from argparse import Namespace

from parity.verdict import AGREED, NOT_ESTABLISHED
from rbridge import RBridgeError, RSession

_PACKAGES = ("randomForestSRC", "pec", "survival", "ada", "rpart", "tree")


def run(options: Namespace) -> int:
    with RSession() as session:
        if options.action == "status" and not session.environment.is_ready():
            print(f"R is not installed in {session.environment}. Run `parity r install`.")
            return NOT_ESTABLISHED
        try:
            versions = session.versions(_PACKAGES)
        except RBridgeError as error:
            print(f"parity: {error}", file=sys.stderr)
            return NOT_ESTABLISHED
    print(f"R runs from {session.environment}.")
    for name, version in versions.items():
        print(f"  {name:<17}{version}")
    return NOT_ESTABLISHED if "not installed" in versions.values() else AGREED
