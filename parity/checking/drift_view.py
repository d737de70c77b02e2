"""What changed between versions of R, gathered apart from the other verdicts."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from parity.ground.verdict import Verdict
from parity.views.page import Section, Table
from parity.views.terminal import place

_TITLE = "Changed between the recorded R and this one"


def summary(verdicts: Sequence[Verdict]) -> str:
    """The cases by the output that changes first, which usually sorts them by cause."""
    cases: dict[str, list[str]] = defaultdict(list)
    for verdict in verdicts:
        if verdict.changes:
            cases[verdict.changes[0].output].append(verdict.case)
    lines = [
        f"  first in {output}: {names[0]}" + (f" and {len(names) - 1} more" if names[1:] else "")
        for output, names in cases.items()
    ]
    return "\n".join([f"{_TITLE}:", *lines]) if lines else ""


def sections(verdicts: Sequence[Verdict]) -> list[Section]:
    firsts = [(verdict.case, verdict.changes[0]) for verdict in verdicts if verdict.changes]
    rows = [(case, place(first), str(first.other), str(first.r)) for case, first in firsts]
    table = pd.DataFrame(rows, columns=["Case", "First change", "Recorded", "This R"])
    return [Section(_TITLE, [Table(table)])] if rows else []
