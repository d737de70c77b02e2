"""parity check"""

from argparse import Namespace

from parity import catalog
from parity.engines import LiveR
from parity.errors import InputError
from parity.files import write_atomically
from parity.judge import check
from parity.verdict import Verdict, exit_status
from parity.views import reports, terminal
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
    for path, view in ((options.json, reports.as_json), (options.junit, reports.as_junit)):
        if path:
            write_atomically(path, view(verdicts))
    return exit_status(verdicts)
