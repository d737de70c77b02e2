"""The script with each call's verdict beside it, for a reviewer."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from parity.errors import InputError
from parity.trace.script import source_of
from parity.trace.verdicts import CallVerdict
from parity.views import terminal
from parity.views.page import Code, Section, Table, render

_MOST_VALUES = 12  # in one run of literals; a longer one is taken for data
_LITERAL = r"""(?:-?\d[\w.+-]*|"[^"\n]*"|'[^'\n]*'|NA\w*|TRUE|FALSE)"""
_RUN_OF_VALUES = re.compile(rf"(?<![\w.]){_LITERAL}(?:(?:\s*,\s*|\s+){_LITERAL}){{{_MOST_VALUES},}}")
_TEXT_OF_LINES = re.compile(r"""#[^\n]*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""", re.S)
_LEFT_OUT = "<values left out>"


def as_page(script: Path, verdicts: Sequence[CallVerdict], command: str, how: str = "") -> bytes:
    by_file: dict[str, list[CallVerdict]] = defaultdict(list, {script.name: []})
    for verdict in verdicts:
        by_file[verdict.file].append(verdict)
    evidence = [verdict.evidence for verdict in verdicts if verdict.evidence]
    opening = terminal.counts(verdicts) + (f", against {terminal.source(*evidence)}." if evidence else ".")
    scope = "Each call to a reference package has a verdict. The rest of the script was run, and not judged."
    if ports := sorted({each.port_file for each in verdicts if each.port_file}):
        scope += f" The verdicts are on the calls in {', '.join(ports)}."
    rows = [(each.status, each.case, Code("\n".join(terminal.details(each)))) for each in verdicts]
    sections = [
        Section("Summary", [opening, f"{scope} {how}".strip()]),
        *(Section(file, [_beside(script.parent / file, own)]) for file, own in by_file.items()),
        Section("Details", [Table(pd.DataFrame(rows, columns=["Verdict", "Call", "Details"], dtype=object))]),
    ]
    versions = {name: version for each in evidence for name, version in each.versions.items()}
    return render(f"{script.name} in R and in Python", sections, command, versions)


def _beside(path: Path, verdicts: Sequence[CallVerdict]) -> Table | str:
    try:
        lines = without_data(source_of(path)).splitlines()
    except InputError as error:  # the script may have removed a file that it sourced
        return str(error)
    by_line = defaultdict(list)
    for verdict in verdicts:
        by_line[verdict.line].append(verdict)
    rows: list[tuple[object, ...]] = []
    for number, text in enumerate(lines, 1):
        code = Code(text.encode(errors="replace").decode())
        for place, verdict in enumerate(by_line[number]):
            call = verdict.function + f" x {verdict.calls:,}" * (verdict.calls > 1)
            remark = ", with a figure that R gets wrong" * bool(verdict.corrections)
            rows.append((number, replace(code, text="") if place else code, verdict.status, call + remark))
        rows += [] if by_line[number] else [(number, code, None, None)]
    return Table(pd.DataFrame(rows, columns=["Line", "Code", "Verdict", "Call"], dtype=object))


def without_data(code: str) -> str:
    """Rows may be typed into a script, as a long run of values or as text of several lines. Line numbers are kept."""

    def left_out(match: re.Match[str]) -> str:
        return _LEFT_OUT + "\n" * match[0].count("\n")

    code = _TEXT_OF_LINES.sub(lambda match: left_out(match) if _is_table(match[0]) else match[0], code)
    return _RUN_OF_VALUES.sub(left_out, code)


def _is_table(text: str) -> bool:
    return not text.startswith("#") and sum(any(map(str.isdigit, line)) for line in text.split("\n")) > 1
