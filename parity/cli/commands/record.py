"""parity record"""

from argparse import ArgumentParser, Namespace
from collections import Counter

from parity.cli.options import add_cases
from parity.ground.verdict import AGREED, DIFFERED, NOT_ESTABLISHED
from parity.views import terminal

PURPOSE = "have R write the fixtures; changes to existing ones are shown first"


def add_to(command: ArgumentParser) -> None:
    add_cases(command)
    command.add_argument("--accept", action="store_true", help="replace the fixtures that have changed")


def run(options: Namespace) -> int:
    from parity.checking.record import Action, record
    from parity.judging.engines import LiveR
    from parity.procedures import catalog
    from rbridge import RSession

    cases = catalog.select(options.pattern)
    counts: Counter[Action] = Counter()
    with RSession() as session:
        for action, before in record(cases, options.fixtures, LiveR(session), options.accept):
            details = [] if action == Action.WRITTEN else terminal.details(before)
            print(terminal.line(action, before.case, details), flush=True)
            counts[action] += 1
    print(f"\n{', '.join(f'{count} {action}' for action, count in counts.items())}, in {options.fixtures}")
    if counts[Action.PENDING]:
        return DIFFERED
    return NOT_ESTABLISHED if counts[Action.FAILED] else AGREED
