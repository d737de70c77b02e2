"""parity check"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from parity.cli.options import add_cases, add_r, add_reports, add_timeout, given_to
from parity.cli.publish import publish
from parity.ground.verdict import Verdict
from parity.views import terminal

PURPOSE = "judge the built-in cases against R's recorded answers, or against live R"


def add_to(command: ArgumentParser) -> None:
    add_cases(command)
    command.add_argument("--live", action="store_true", help="ask R, installing it if need be; checks the fixtures too")
    add_r(command, "ask this R, and report what has changed between versions")
    command.add_argument("--cases", type=Path, metavar="DIR", help="judge the cases that `parity fuzz` saved there")
    command.add_argument("--candidate", metavar="MODULE:NAME", help="judge your own code, not pyimpl")
    add_timeout(command, 600)
    add_reports(command)


def run(options: Namespace) -> int:
    from parity.checking import drift_view
    from parity.checking.run import Check

    verdicts: list[Verdict] = []
    for verdict in given_to(Check, options).verdicts():
        repeats = verdict.reason and verdicts and verdict.reason == verdicts[-1].reason
        print(terminal.line(verdict.status, verdict.case) if repeats else terminal.describe(verdict), flush=True)
        verdicts.append(verdict)
    print("", *filter(None, [drift_view.summary(verdicts), terminal.summary(verdicts)]), sep="\n", flush=True)
    title = f"The {'saved' if options.cases else 'built-in'} cases against R"
    return publish(verdicts, options, title, drift_view.sections(verdicts))
