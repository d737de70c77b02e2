"""Verdicts as a page."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from parity.ground.verdict import Finding, Verdict
from parity.views import terminal
from parity.views.first_difference import first_difference
from parity.views.page import Code, Section, Table, render
from parity.views.sides import agreement_plots, figure_tables, interval_plots

_MOST_DRAWN = 10  # a wrong port can fail a hundred cases in the same way
_MOST_LISTED = 20  # more plain agreements than this are counted first, and named at the end
_PARTLY = "Some left something unjudged, which is named beside them below."


def as_html(verdicts: Sequence[Verdict], title: str, command: str, sections: Sequence[Section] = ()) -> bytes:
    """What differs comes first. `sections` follow the verdicts."""
    ranked = sorted(verdicts, key=lambda verdict: (not verdict.status.differs, verdict.status.agrees))
    agreed = [verdict for verdict in ranked if verdict.status.agrees and not verdict.intervals]
    singled_out = [each for each in ranked if each.intervals or (each.sides and not each.status.agrees)][:_MOST_DRAWN]
    groups = _plain_agreements(agreed)
    evidence = [verdict.evidence for verdict in verdicts if verdict.evidence]
    calls = {each.call for each in evidence}
    opening = terminal.counts(verdicts) + (f", against {terminal.source(*evidence)}." if evidence else ".")
    left = {each.case: f" (not judged: {'; '.join(each.not_judged)})" for each in agreed if each.not_judged}
    named = [(status, ", ".join(case + left.get(case, "") for case in cases)) for (_, status), cases in groups.items()]
    page = [
        Section("Verdicts", [opening, _verdict_table(ranked, groups)]),
        *sections,
        *(
            Section(
                each.case,
                [*interval_plots(each), *first_difference(each), *agreement_plots([each]), *figure_tables([each])],
            )
            for each in singled_out
        ),
        Section("Where the two agree", [*agreement_plots(agreed), *figure_tables(agreed)]),
        Section("Where R has a known defect", _corrections(agreed)),
        Section("The cases that agree", [_table(named, "Verdict", "On")] if named else []),
        Section("R's call", [Code(calls.pop())] if len(calls) == 1 else []),
    ]
    versions = {name: version for each in evidence for name, version in each.versions.items()}
    return render(title, [section for section in page if section.blocks], command, versions)


def _plain_agreements(agreed: Sequence[Verdict]) -> dict[tuple[str, Finding], list[str]]:
    """The names of the cases with nothing to remark on, by procedure and verdict, if they are too many to list."""
    groups = defaultdict(list)
    for verdict in agreed:
        if verdict.sides and not verdict.notes:
            groups[verdict.sides.procedure, verdict.status].append(verdict.case)
    return groups if sum(map(len, groups.values())) > _MOST_LISTED else {}


def _verdict_table(ranked: Sequence[Verdict], groups: dict[tuple[str, Finding], list[str]]) -> Table:
    counted = {(status, case) for (_, status), cases in groups.items() for case in cases}
    rows = [
        (verdict.status, verdict.case, Code("\n".join(terminal.details(replace(verdict, corrections=())))))
        for verdict in ranked
        if (verdict.status, verdict.case) not in counted
    ]
    partly = {each.case for each in ranked if each.not_judged}
    rows += [
        (status, f"{procedure}: {len(cases)} case{'s' * (len(cases) > 1)}", Code(_PARTLY * bool(partly & set(cases))))
        for (procedure, status), cases in groups.items()
    ]
    table = _table(rows, "Verdict", "On", "Details")
    return table if any(details.text for _, _, details in rows) else Table(table.rows.drop(columns="Details"))


def _corrections(agreed: Sequence[Verdict]) -> list[Table]:
    rows = [
        (verdict.case, terminal.place(each), each.r, each.other) for verdict in agreed for each in verdict.corrections
    ]
    caption = "pyimpl matches these figures of R's with r_defects=True. By default it puts them right."
    return [replace(_table(rows, "On", "Figure", "R", "Put right"), caption=caption, digits=6)] if rows else []


def _table(rows: Sequence[tuple[object, ...]], *columns: str) -> Table:
    return Table(pd.DataFrame(list(rows), columns=list(columns), dtype=object))
