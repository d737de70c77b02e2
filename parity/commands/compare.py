"""parity compare"""

from argparse import Namespace
from dataclasses import replace

from parity.candidates import opened
from parity.case import checked_timeout
from parity.comparing import Comparison, Terms
from parity.engines import LiveR
from parity.options.compare import PROCEDURES
from parity.options.margins import MARGINS, MOST_SEEDS
from parity.options.settings import parse_settings
from parity.user_cases import CHOICES, argument_names
from parity.views import terminal
from parity.views.equivalence import statistical_sections
from parity.views.page import Section
from parity.views.publish import publish
from rbridge import RSession

_OF_THE_DATA = ("time", "event", "outcome", *CHOICES)


def run(options: Namespace) -> int:
    given = vars(options)
    known = argument_names(options.procedure)
    terms = Terms(
        settings=parse_settings(given.get("settings", ()), known),
        r_settings=parse_settings(given.get("set_r", ()), known),
        seed=options.seed,
        exact=given.get("exact", False),
        by_rank=given.get("by_rank", ()),
        margins=parse_settings(given.get("margin", ()), MARGINS),
        seeds=given.get("seeds", MOST_SEEDS),
    )
    columns = {name: given[name] for name in (*_OF_THE_DATA, *PROCEDURES[options.procedure][2]) if given.get(name)}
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
