"""Follows a trace, and turns each call into a paragraph of the port."""

import hashlib
import json
import shlex
import textwrap
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Array
from parity.ground.verdict import Status, Verdict
from parity.judging.engines import as_array
from parity.procedures.calls import Call, NotCoveredError, Step, outcome_expression
from parity.trace.port import inputs, source
from parity.trace.port.folder import DATA, INDEX, PORT, TEST, move_in
from parity.trace.port.naming import Names, input_name, result_name
from parity.trace.port.source import comment
from parity.trace.port.stored import FORMAT, as_stored
from parity.trace.port.stream import Stream
from parity.trace.records import as_call, one, read_record
from parity.trace.replay import CALLS, PUBLIC, record_of_fit
from parity.trace.script import Run

# Of a call that one statement of the script repeats. Five keeps the usual cross-validation whole.
_MOST_REPEATS = 5
# do.call writes its values into the call, so that a loop's calls need not look alike.
_MOST_ON_A_LINE = 20
_LONGEST_CALL = 240


@dataclass(frozen=True)
class _Fit:
    name: str
    X: str


@dataclass
class _Line:
    """The calls that one statement of the script makes at one line."""

    taken: Counter[str] = field(default_factory=Counter)
    n_left_out: int = 0
    note: list[str] = field(default_factory=list)  # its paragraph, which says how many are left out


class PortWriter:
    """A Listener. Its draft is in the run's own folder, so `write` must be called before the run is closed."""

    def __init__(self, run: Run) -> None:
        self._run, self._draft = run, run.folder / "port"
        (self._draft / DATA).mkdir(parents=True)
        self._names, self._stream = Names([*PUBLIC, *source.OWN_NAMES]), Stream(run.script, self._saved_state)
        self._paragraphs: list[list[str]] = []
        self._lines: dict[tuple[int, str, int], _Line] = {}
        self._inputs: dict[tuple[bytes, str], str] = {}
        self._outcomes: dict[str, str] = {}
        self._fits: dict[str, dict[str, _Fit]] = {}  # by key, and then by R's name
        self._calls: dict[str, dict[str, Any]] = {}
        self._gaps: dict[tuple[str, str, str], None] = {}
        self._differing: dict[str, None] = {}

    def on_stream(self, line: int, state: Array) -> None:
        self._stream.mark(line, state)

    def on_call(self, call: Call, step: Step | None, verdict: Verdict) -> None:
        line = self._lines.setdefault((one(call.origin, "statement_line"), call.file, call.line), _Line())
        key = f"{call.watched} {call.text}"  # printing a fit calls several functions, and is no loop
        if line.taken[key] >= _MOST_REPEATS or line.taken.total() >= _MOST_ON_A_LINE:
            if not line.n_left_out:
                self._paragraphs.append(line.note)
            line.n_left_out += 1
            return
        line.taken[key] += 1
        try:
            if step:
                self._port(call, step, _remarks(verdict))
        except NotCoveredError as error:
            self._gap(call, f"Not written, since {error}.")
        if not step:
            self._gap(call, verdict.reason)
        elif verdict.status == Status.DIFFERS:
            self._differing[_place(call)] = None

    def _gap(self, call: Call, reason: str) -> None:
        if (key := (_place(call), call.text, reason)) not in self._gaps:
            self._gaps[key] = None
            self._paragraphs.append([*comment(f"NOT PORTED: {_heading(call)}"), *comment(reason)])

    def _port(self, call: Call, step: Step, remarks: list[str]) -> None:
        files = {role: inputs.as_parquet(value) for role, value in call.inputs.items()}
        expression = step.expression
        wanted = Template(expression).get_identifiers()
        used = self._fit(call) if {"model", "X_train"}.intersection(wanted) else None
        several = {f"model_{k}": self._fit(replace(call, model=key)).name for k, key in enumerate(call.models, 1)}
        if seeded := self._stream.seeded(call):
            self._paragraphs.append(seeded)
        moved = self._stream.before(call, step.end_state, call.drew and "stream" in wanted)
        if moved := moved + (self._stream.made() if "stream" in wanted else []):
            self._paragraphs.append(moved)

        name = self._names.new(result_name(call, used.name if used else ""))
        lines = [line for text in (_heading(call), *remarks) for line in comment(text)]
        names, saved = {"stream": "stream", "r_defects": "R_DEFECTS", **several}, {}
        for role, (content, form) in files.items():
            names[role] = self._save(content, form, input_name(call, role))
            saved[role] = [f"{names[role]}.parquet", form]
            statement = f"{names[role]} = {inputs.reading(*saved[role])}"
            if role in wanted and not any(statement in each for each in (*self._paragraphs, lines)):
                lines.append(statement)
            for maker in ("survival_outcome", "competing_outcome"):
                if (made := outcome_expression(f"${role}", maker)) in expression:
                    expression = expression.replace(made, self._outcome(names[role], maker, lines))
        names |= {"model": used.name, "X_train": used.X} if used else {}
        self._paragraphs.append([*lines, f"{name} = {Template(expression).substitute(names)}"])
        if call.made:
            fit = _Fit(name, used.X if used else names.get("X", ""))
            self._fits.setdefault(call.made, {})[one(call.origin, "target")] = fit

        arrays: dict[str, Any] = {output: as_array(value) for output, value in call.outputs.items()}
        np.savez_compressed(self._draft / DATA / f"{name}.npz", **arrays)
        self._calls[name] = {"place": _place(call), "model": used and used.name, "inputs": saved, **as_stored(call)}

    def _outcome(self, frame: str, maker: str, lines: list[str]) -> str:
        """Its name. On first use, `lines` gain the statement that makes it."""
        if (made := outcome_expression(frame, maker)) not in self._outcomes:
            self._outcomes[made] = self._names.new(f"outcome {frame.removeprefix('y').lstrip('_')}")
            lines.append(f"{self._outcomes[made]} = {made}")
        return self._outcomes[made]

    def _fit(self, call: Call) -> _Fit:
        """One that was left out of a loop is ported after all when a later call uses it, as the best of many is."""
        if call.model not in self._fits:
            made = as_call(read_record(record_of_fit(self._run.folder, call.model)), self._run.script)
            self._port(made, CALLS[made.watched](made), [f"This is the fit that {_place(call)} goes on to use."])
        fits = self._fits[call.model]
        named = [fits[word] for word in call.origin.get("words", ()) if word and word in fits]
        return named[0] if named else list(fits.values())[-1]

    def _save(self, content: bytes, form: str, wanted: str) -> str:
        key = hashlib.sha256(content).digest(), form
        if key not in self._inputs:
            self._inputs[key] = self._names.new(wanted)
            (self._draft / DATA / f"{self._inputs[key]}.parquet").write_bytes(content)
        return self._inputs[key]

    def _saved_state(self, state: Array, call: Call) -> str:
        content, form = inputs.as_parquet(pd.DataFrame({"value": state}))
        return inputs.reading(f"{self._save(content, form, f'state at line {call.line}')}.parquet", form)

    def write(self, folder: Path, overwrite: bool) -> list[str]:
        """Returns what to tell the user."""
        if self._run.process.returncode or self._run.timed_out:
            return ["No port was written, since the script did not reach its end."]
        if not self._calls:
            return ["No port was written, since the script made no call that pyimpl can repeat."]
        shortened = []
        for (_, file, number), line in self._lines.items():
            if line.n_left_out:
                n = line.taken.total()
                shortened.append(
                    f"Of the {n + line.n_left_out:,} calls at {file}:{number}, the port has the first {n}."
                )
                line.note[:] = comment(f"NOT PORTED: the rest of a loop. {shortened[-1]}")
        data = self._draft / DATA
        (data / "README.txt").write_text(source.ABOUT_DATA, "utf-8")
        (data / ".gitignore").write_text(source.GITIGNORE, "utf-8")
        index = {"format": FORMAT, "files": sorted(each.name for each in data.iterdir()), "calls": self._calls}
        (data / INDEX).write_text(json.dumps(index), "utf-8")
        (self._draft / PORT).write_bytes(source.port_source(self._run.script.name, self._paragraphs))
        (self._draft / TEST).write_bytes(source.source_of_test(self._calls))
        move_in(self._draft, folder, overwrite)
        gaps = ", ".join(dict.fromkeys(place for place, _, _ in self._gaps))
        return [
            f"Wrote {folder / PORT}, with {len(self._calls):,} of the script's calls.",
            *[f"It has a gap, marked NOT PORTED, at {gaps}."] * bool(gaps),
            *shortened,
            *(f"It differs from R at {place}, so its test fails there." for place in self._differing),
            f"{folder / DATA} holds rows of your data and R's results for them. Its .gitignore keeps them out of git.",
            f"Test the port, with no R: pytest {shlex.quote(str(folder / TEST))}",
        ]


def _place(call: Call) -> str:
    return f"{call.file}:{call.line}"


def _heading(call: Call) -> str:
    return f"{_place(call)}: {textwrap.shorten(call.text, _LONGEST_CALL, placeholder=' ...')}"


def _remarks(verdict: Verdict) -> list[str]:
    if verdict.status == Status.DIFFERS:
        return ["DIFFERS: pyimpl does not give R's result here."]
    wrong = ", ".join(each.output for each in verdict.corrections)
    return [f"R is wrong here, so R_DEFECTS changes: {wrong}."] * bool(wrong)
