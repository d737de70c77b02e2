"""parity check"""

from argparse import Namespace

from parity import catalog
from parity.engines import LiveR
from parity.errors import InputError
from parity.judge import check
from parity.verdict import Verdict
from parity.views import terminal
from parity.views.publish import publish
from rbridge import RSession


def run(options: Namespace) -> int:
    cases = catalog.select(options.pattern)
    if not options.fixtures.is_dir():
        raise InputError(f"There is no folder {options.fixtures}. `parity record --fixtures DIR` makes one.")
    verdicts: list[Verdict] = []
    with RSession() as session:
        for verdict in check(cases, options.fixtures, LiveR(session) if options.live else None):
            repeats = verdict.reason and verdicts and verdict.reason == verdicts[-1].reason
            print(terminal.line(verdict.status, verdict.case) if repeats else terminal.describe(verdict), flush=True)
            verdicts.append(verdict)
    print(f"\n{terminal.summary(verdicts)}", flush=True)
    return publish(verdicts, options, "The built-in cases against R")
