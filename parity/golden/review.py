"""The golden comparisons of a run as a reviewer's page."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from parity.golden.comparisons import UNCHECKED, Comparison, GoldenTest
from parity.ground.verdict import Finding, Status
from parity.views.page import Block, Code, Section, Table, render
from parity.views.terminal import source

_ABOUT = (
    "Each comparison sets a Python result against R's. A recorded answer was read from a fixture, and a live one came "
    "from R during this run. The page has no values of the data or of the results: pytest's own output has those."
)


class _Unchecked(Finding):
    UNCHECKED = UNCHECKED

    @property
    def agrees(self) -> bool:
        return False

    @property
    def differs(self) -> bool:
        return False


class _Row(NamedTuple):
    status: Finding
    name: str
    outcome: str
    comparison: Comparison


def as_html(tests: Sequence[GoldenTest], command: str, n_failed: int, is_cut_short: bool) -> bytes:
    """What differs comes first. The order does not depend on which worker finished first."""
    rows = [row for test in sorted(tests, key=lambda test: test.name) for row in _rows(test)]
    rows.sort(key=lambda row: (not row.status.differs, row.status.agrees, row.status))
    counts = ", ".join(f"{n:,} {status}" for status, n in Counter(row.status for row in rows).items())
    opening: list[Block] = [
        f"{counts}." if rows else "This run made no golden comparison, so it shows nothing about R."
    ]
    if is_cut_short:
        opening.append("The run stopped early, so comparisons may be missing.")
    if n_failed:
        opening.append(f"pytest counted {n_failed:,} failure{'s' * (n_failed > 1)} in the whole run.")
    if rows:
        opening += [_ABOUT, _overview(rows)]
    sections = [_section(number, row) for number, row in enumerate(rows, 1) if row.comparison.code]
    return render("Golden tests against R", [Section("Verdicts", opening), *sections], command)


def _rows(test: GoldenTest) -> list[_Row]:
    total = len(test.comparisons)
    return [
        _Row(
            _Unchecked.UNCHECKED if each.status == UNCHECKED else Status(each.status),
            test.name + f", comparison {number} of {total}" * (total > 1),
            test.outcome,
            each,
        )
        for number, each in enumerate(test.comparisons, 1)
    ]


def _overview(rows: Sequence[_Row]) -> Table:
    import pandas as pd  # a run with no golden test does without it

    cells = [
        (number, row.status, Code("\n".join([row.name, *row.comparison.details[:1]])), row.outcome)
        for number, row in enumerate(rows, 1)
    ]
    return Table(pd.DataFrame(cells, columns=["No.", "Verdict", "Comparison", "The test"], dtype=object))


def _section(number: int, row: _Row) -> Section:
    each = row.comparison
    against = f", against {source(each.evidence)} on {each.evidence.platform}" if each.evidence else ""
    blocks: list[Block] = [f"Verdict: {row.status}{against}.", *each.details, "R's code:", Code(each.code)]
    return Section(f"{number}. {row.name}", [*blocks, " ".join(each.inputs)])
