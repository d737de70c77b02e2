"""parity record"""

from argparse import Namespace
from collections import Counter

from parity import catalog
from parity.engines import LiveR
from parity.record import Action, record
from parity.verdict import AGREED, DIFFERED, NOT_ESTABLISHED
from parity.views import terminal
from rbridge import RSession


def run(options: Namespace) -> int:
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
