"""parity compare"""

import math
from argparse import Namespace
from dataclasses import replace

from parity.comparing import Comparison
from parity.engines import LiveR
from parity.errors import InputError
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
    if options.timeout is not None and not 0 < options.timeout < math.inf:
        raise InputError("--timeout needs a number of seconds above 0.")
    comparison = Comparison(
        options.procedure,
        options.data,
        settings=parse_settings(given.get("settings", ()), argument_names(options.procedure)),
        seed=options.seed,
        candidate=options.candidate,
        exact=given.get("exact", False),
        margins=parse_settings(given.get("margin", ()), MARGINS),
        seeds=given.get("seeds", MOST_SEEDS),
        columns={name: given[name] for name in (*_OF_THE_DATA, *PROCEDURES[options.procedure][2]) if given.get(name)},
    )
    statement = comparison.cohort.statement
    print(*statement, "", sep="\n", flush=True)
    with RSession(timeout=options.timeout) as session:
        verdict = replace(comparison.judge(LiveR(session)), rerun=options.as_typed)
    print(terminal.describe(replace(verdict, rerun="")), "", terminal.summary([verdict]), sep="\n", flush=True)
    reported = replace(verdict, notes=(statement[0], *verdict.notes))
    sections = [Section("Data", statement), *statistical_sections(verdict)]
    return publish([reported], options, f"{verdict.subject} against R: {verdict.case}", sections)
