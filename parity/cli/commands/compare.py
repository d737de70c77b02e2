"""parity compare"""

from argparse import SUPPRESS, ArgumentParser, Namespace
from dataclasses import replace

from parity.cli.options import add_data, add_r, add_reports, add_settings, add_timeout, in_chosen_r
from parity.cli.publish import publish
from parity.ground.settings import parse_settings
from parity.procedures.usage import usages
from parity.views import terminal

PURPOSE = "run a procedure on your data in R, and in pyimpl or your own code"


def add_to(command: ArgumentParser) -> None:
    choices = command.add_subparsers(dest="procedure", required=True, metavar="PROCEDURE")
    for name, usage in usages().items():
        description = f"Compare with {usage.in_r} on your data."
        procedure = choices.add_parser(name, help=f"against {usage.in_r}", description=description)
        add = procedure.add_argument
        add_data(procedure, usage.roles)
        for flag, (metavar, purpose) in usage.inputs.items():
            add(f"--{flag}", required=flag != "times", metavar=metavar, help=purpose)
        if usage.example:
            add_settings(procedure, usage.example)
            purpose = "as --set, for R alone; the candidate keeps its own setting"
            add("--set-r", action="append", default=[], metavar="NAME=VALUE", help=purpose)
        add("--seed", type=int, default=1, metavar="N", help="as in set.seed (%(default)s)")
        add("--candidate", metavar="MODULE:NAME", help="your estimator or function, in place of pyimpl")
        if usage.is_model:
            _add_judge(procedure)
        add_r(procedure, "which R")
        add_timeout(procedure, None)
        add_reports(procedure)


def _add_judge(command: ArgumentParser) -> None:
    add = command.add_argument_group("the statistical judge", argument_default=SUPPRESS).add_argument
    add("--exact", action="store_true", help="demand R's very model; never judge statistically")
    purpose = "the candidate defines this otherwise than R, as a risk score for mortality; judge its ranks"
    add("--by-rank", action="append", metavar="OUTPUT,...", help=purpose)
    add(
        "--margin", action="append", metavar="NAME=VALUE", help="accept any gap within the margins, and change this one"
    )
    add("--seeds", type=int, metavar="N", help="the most seeds on each side (default 160)")


@in_chosen_r
def run(options: Namespace) -> int:
    from parity.comparing.comparison import Comparison, Terms
    from parity.comparing.page import statistical_sections
    from parity.comparing.user_cases import CHOICES
    from parity.ground.timeout import checked_timeout
    from parity.judging.candidates import opened
    from parity.judging.engines import LiveR
    from parity.views.page import Section
    from rbridge import RSession

    given, usage = vars(options), usages()[options.procedure]
    terms = Terms(
        settings=parse_settings(given.get("settings", ())),
        r_settings=parse_settings(given.get("set_r", ())),
        margins=parse_settings(given.get("margin", ())),
        **{name: given[name] for name in ("seed", "exact", "by_rank", "seeds") if name in given},
    )
    columns = {name: given[name] for name in (*usage.roles, *usage.inputs, *CHOICES) if given.get(name)}
    timeout = checked_timeout(options.timeout)
    with opened(options.candidate, timeout) as candidate, RSession(timeout=timeout) as session:
        comparison = Comparison(options.procedure, options.data, columns, candidate, terms)
        statement = comparison.cohort.statement
        print(*statement, "", sep="\n", flush=True)
        verdict = replace(comparison.judge(LiveR(session)), rerun=options.as_typed)
    print(terminal.describe(replace(verdict, rerun="")), "", terminal.summary([verdict]), sep="\n", flush=True)
    reported = replace(verdict, notes=(statement[0], *verdict.notes))
    sections = [Section("Data", statement), *statistical_sections(verdict)]
    return publish([reported], options, f"{verdict.subject} against R: {verdict.case}", sections)
