"""Verdicts as a page."""

from collections.abc import Sequence

import pandas as pd

from parity.verdict import Verdict
from parity.views import terminal
from parity.views.page import Block, Code, Section, Table, render
from parity.views.sides import agreement_plots, node_plots

_MOST_DRAWN = 10  # a wrong port can fail a hundred cases in the same way


def as_html(verdicts: Sequence[Verdict], title: str, command: str, sections: Sequence[Section] = ()) -> bytes:
    """What differs comes first. `sections` follow the verdicts."""
    ranked = sorted(verdicts, key=lambda verdict: (not verdict.status.differs, verdict.status.agrees))
    rows = [(verdict.status, verdict.case, "\n".join(terminal.details(verdict))) for verdict in ranked]
    table = Table(pd.DataFrame(rows, columns=["Verdict", "On", "Details"], dtype=object))
    page = [Section("Verdicts", [f"{terminal.counts(verdicts)}.", table]), *sections]
    apart = [verdict for verdict in ranked if verdict.sides and not verdict.status.agrees][:_MOST_DRAWN]
    for verdict in apart:
        blocks: list[Block] = [*node_plots(verdict), *agreement_plots([verdict])]
        page += [Section(verdict.case, blocks)] if blocks else []
    if plots := agreement_plots([verdict for verdict in verdicts if verdict.status.agrees]):
        page.append(Section("Where the two agree", plots))
    evidence = [verdict.evidence for verdict in verdicts if verdict.evidence]
    if len(calls := {each.call for each in evidence}) == 1:
        page.append(Section("R's call", [Code(calls.pop())]))
    return render(title, page, command, {name: version for each in evidence for name, version in each.versions.items()})
