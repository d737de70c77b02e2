"""Keeps R's calls as the trace goes, then judges the port's against them. Both sides' calls stay on disk."""

import pickle
import warnings
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from parity.ground.case import Array
from parity.ground.verdict import Finding, Status, Verdict
from parity.procedures.calls import Call, NotCoveredError, Step
from parity.procedures.registry import MODELS
from parity.trace.against import brier, stream
from parity.trace.against.calls import PythonCall, load
from parity.trace.against.inputs import OTHER_ORDER, data_of, digest, first_difference
from parity.trace.against.libraries import counterpart_of, in_pyimpls_terms
from parity.trace.against.pairing import Entry, pair, procedure_of
from parity.trace.against.pairs import Pair, differs, with_defects
from parity.trace.against.results import compare_figures
from parity.trace.against.running import children_started, on_its_children, on_the_port, run_port
from parity.trace.against.steps import Part, parts_of
from parity.trace.against.timing import TimedJudge
from parity.trace.replay import CALLS
from parity.trace.script import Run
from parity.trace.tracing import Listener, judge_run
from parity.trace.verdicts import WORST_FIRST, CallVerdict, Places
from pyimpl import DataWarning, RRandom

_MOST_FITS_HELD = 4
_MOST_STATISTICAL = 3  # for each line, since each takes up to 320 fits


@dataclass(frozen=True)
class _Record:
    """`changes` counts those of the generator's state up to the start and the end of the call."""

    call: Call
    verdict: Verdict
    changes: tuple[int, int]


class RCalls:
    """Listens to a trace."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.count = folder, 0
        self.changes = stream.Changes(folder / "changes")
        self._makers: dict[str, int] = {}

    def on_stream(self, line: int, state: Array) -> None:
        self.changes.add(line, state)

    def on_call(self, call: Call, step: Step | None, verdict: Verdict) -> None:
        before = self.changes.count
        self.changes.add(call.line, call.end_state)
        record = _Record(call, verdict, (before, self.changes.count))
        (self._folder / f"{self.count}.r").write_bytes(pickle.dumps(record))
        if call.made and verdict.status.agrees:
            self._makers.setdefault(call.made, self.count)
        self.count += 1

    def record(self, number: int) -> _Record:
        record: _Record = load(self._folder / f"{number}.r")
        return record

    def maker(self, key: str) -> Call:
        return self.record(self._makers[key]).call

    def parts(self, call: Call) -> list[Part]:
        fit = call
        while fit.model in self._makers:
            fit = self.maker(fit.model)
        return parts_of(call, CALLS[call.watched](call), None if fit is call else self.parts(fit)[0].call)


def judge_against(run: Run, port: Path, listeners: Sequence[Listener] = ()) -> list[CallVerdict]:
    """The port runs once R has ended, since it may read files that R writes."""
    r_calls, folder = RCalls(run.folder), run.folder / "against"
    on_the_script = [each for each in judge_run(run, [r_calls, *listeners]) if not each.function]
    folder.mkdir()
    status = run_port(port.absolute(), folder, run.timeout)
    return [*judge_port(r_calls, port.absolute(), folder, status, run.timeout), *on_the_script]


def judge_port(
    r_calls: RCalls, port: Path, folder: Path, status: int, timeout: float | None = None
) -> list[CallVerdict]:
    """`folder` holds the records of the port, which ended with `status`. `timeout` limits the statistical judge."""
    with warnings.catch_warnings(action="ignore", category=DataWarning), closing(TimedJudge(timeout)) as timed:
        verdicts = _Judge(r_calls, port, folder, timed).verdicts()
    return [*verdicts, *on_its_children(port, folder), *on_the_port(port, folder, status)]


@dataclass(frozen=True, slots=True)
class _Fit:
    """One of the port's, with the key and place of its partner, and how they compared."""

    place: str
    r_key: str
    r_place: str
    status: Finding


class _Judge:
    def __init__(self, r_calls: RCalls, port: Path, folder: Path, timed: TimedJudge) -> None:
        self._r, self._port, self._folder, self._timed = r_calls, port, folder, timed
        self._r_model = lru_cache(_MOST_FITS_HELD)(self._fit_again)
        self._fits: dict[str, _Fit] = {}
        self._n_statistical = Counter[str]()
        self._own_predictions: set[bytes] = set()  # R's and the port's, where they agree but may be other numbers
        self._in_step = 0  # the count of changes when the two streams were last seen to agree

    def verdicts(self) -> list[CallVerdict]:
        keys = sorted(path.stem for path in self._folder.glob("*.call"))
        partners = pair(self._r_entries(), [Entry.of(key, self._call(key)) for key in keys])
        places = Places()
        for number in range(self._r.count):
            record = self._r.record(number)
            judged = self._judge_parts(number, record, partners)
            verdict, port = min(judged, key=lambda each: WORST_FIRST.index(Status(each[0].status)))
            places.add(record.call, verdict, **({"port_file": port.file, "port_line": port.line} if port else {}))
        verdicts = places.verdicts()
        left = (self._call(key) for key in sorted(set(keys) - set(partners.values())))
        unseen = [f"the process started at {file}:{line}" for file, line in children_started(self._folder, False)]
        if counts := Counter(f"{call.label} at {call.place}" for call in left):
            named = ", ".join(text + f" ({n:,} calls)" * (n > 1) for text, n in counts.items())
            unseen.append(f"the port's calls that have no partner in R, which are {named}")
        if verdicts:
            verdicts[-1] = replace(verdicts[-1], not_judged=(*verdicts[-1].not_judged, *unseen))
        return [
            replace(each, case=f"{each.case}, against {each.port_file}:{each.port_line}") if each.port_line else each
            for each in verdicts
        ]

    def _r_entries(self) -> list[Entry]:
        entries = []
        for number in range(self._r.count):
            try:
                if (record := self._r.record(number)).verdict.status.agrees:
                    parts = enumerate(self._r.parts(record.call))
                    entries += [Entry.of(f"{number}.{index}", part.call) for index, part in parts]
            except NotCoveredError:
                continue  # its verdict says so
        return entries

    def _call(self, key: str) -> PythonCall:
        call: PythonCall = load(self._folder / f"{key}.call")
        return call

    def _result(self, key: str) -> Any:
        return load(self._folder / f"{key}.result") if key else None

    def _fit_again(self, key: str, r_defects: bool) -> Any:
        call = self._r.parts(self._r.maker(key))[0].call
        return with_defects(call, r_defects).perform(self._r_model(call.model, r_defects) if call.model else None)

    def _judge_parts(
        self, number: int, record: _Record, partners: dict[str, str]
    ) -> list[tuple[Verdict, PythonCall | None]]:
        if not (traced := record.verdict).status.agrees:
            return [
                (replace(traced, reason=f"{traced.reason} The port was not compared with this call.".strip()), None)
            ]
        try:
            parts = self._r.parts(record.call)
        except NotCoveredError as error:
            return [(_not_compared(error), None)]
        keys = [partners.get(f"{number}.{index}", "") for index in range(len(parts))]
        ports = [self._call(key) if key else None for key in keys]
        return [(self._verdict(record, *each), each[-1]) for each in zip(parts, keys, ports, strict=True)]

    def _verdict(self, record: _Record, part: Part, key: str, port: PythonCall | None) -> Verdict:
        call, traced, (r, rest) = record.call, record.verdict, part
        try:
            if port is None:
                verdict = Verdict("", Status.NOT_RUN, reason=f"The port has no call for this one, such as {r.label}.")
            elif reason := in_pyimpls_terms(port).unreadable:
                raise NotCoveredError(f"the port's call cannot be read: {reason}")
            else:
                models = (lambda r_defects: self._r_model(r.model, r_defects)), lambda: self._result(port.model)
                r, own, left_out = brier.on_rs_times(r, self._with_state(in_pyimpls_terms(port), r))
                traced = replace(traced, not_judged=(*traced.not_judged, *left_out))
                both = Pair(call, CALLS[call.watched](call), traced, r, rest, own, self._result(key), *models)
                verdict = self._compared(both, port, record)
        except NotCoveredError as error:
            verdict = _not_compared(error)
        if port and call.made:
            self._fits[key] = _Fit(port.place, call.made, f"{call.file}:{call.line}", verdict.status)
        return replace(verdict, subject=self._port.name, evidence=traced.evidence)

    def _with_state(self, port: PythonCall, r: PythonCall) -> PythonCall:
        """A number as `random_state` stands for set.seed before the fit, and later calls go on from the fit's end."""
        if port.library != "pyimpl" or port.seed is None:
            return port
        fit = self._r.maker(r.model) if r.model else None
        return replace(port, state=fit.end_state if fit and fit.drew else RRandom(port.seed).random_seed)

    def _compared(self, both: Pair, as_made: PythonCall, record: _Record) -> Verdict:
        r, port = both.r, both.port
        if r.is_fit and procedure_of(r) != (other := procedure_of(port)):
            if other not in MODELS:
                raise NotCoveredError(f"no adapter relates {port.library}'s {other} to R's {procedure_of(r)}")
            return differs(f"R fits a {procedure_of(r)}, and the port a {other}.")
        if found := brier.other_time(r, port):
            if any("times" in each for each in both.call.not_judged):  # the trace does not hold all of R's
                raise NotCoveredError(f"{found} that the trace has checked")
            return differs(f"In the Brier score, {found}.")
        is_in_step = port.state is not None and np.array_equal(port.state, both.call.state)
        changes = self._r.changes.between(self._in_step - 1, record.changes[0])
        self._in_step = record.changes[1] if is_in_step else self._in_step
        notes = self._use_own_predictions(both)
        # A metric may not depend on the order of the rows, and its figure then shows whether they were kept together.
        if (found := both.data_difference()) and (r.owner or OTHER_ORDER not in found):
            return differs(found)
        if r.name != port.name and not (r.name == "predict_all" and port.name.startswith("predict")):
            raise NotCoveredError(f"R's call stands for {r.name}, and the port calls {port.name} on these rows")
        fit, other_model = self._fits.get(port.model), ""
        if port.model and (fit is None or fit.r_key != r.model):
            own = self._r.maker(r.model)
            other_model = f"It uses another model: R's was made at {own.file}:{own.line}, and the port's at "
            other_model += f"{self._call(port.model).place}."
        elif fit and fit.status.differs:
            other_model = f"Its model already differs, at {fit.r_place} and {fit.place}."
        if port.library == "pyimpl":
            verdict = both.judge(
                other_model, lambda: stream.difference(both.call.state, port.state, changes, both.call.line)
            )
        elif r.is_fit:
            verdict = self._statistically(both)
        elif r.owner:
            verdict = differs(other_model) if other_model else _as_its_fit(fit)
        else:
            verdict = _judge_metric(both, as_made)
        if found and not verdict.status.agrees:
            return differs(found)
        notes += [f"{found} That does not change this result."] * bool(found)
        if r.model and not r.made and verdict.status.agrees and (verdict.corrections or port.library != "pyimpl"):
            self._own_predictions |= {digest(ours) + digest(theirs) for ours, theirs in both.corresponding()}
        return replace(verdict, notes=(*verdict.notes, *notes))

    def _use_own_predictions(self, both: Pair) -> list[str]:
        """A model that agrees with R's statistically predicts other numbers, and R's metric is then taken on those."""
        notes = []
        for name, ours in data_of(both.r.arguments).items() if not both.r.owner else ():
            theirs = both.port.arguments.get(name)
            if name == "y" or theirs is None or digest(theirs) == digest(ours):
                continue
            if digest(ours) + digest(theirs) in self._own_predictions:
                both.r = replace(both.r, arguments={**both.r.arguments, name: theirs})
                notes.append(f"The {name} is from the port's own model, so pyimpl worked out R's metric on that.")
            elif self._n_statistical and not first_difference({"y": both.r.arguments["y"]}, both.port.arguments):
                raise NotCoveredError(f"its {name} is not R's, and may come from a model of another library")
        return notes

    def _statistically(self, both: Pair) -> Verdict:
        self._n_statistical[both.port.place] += 1
        if self._n_statistical[both.port.place] > _MOST_STATISTICAL:
            raise NotCoveredError(f"only {_MOST_STATISTICAL} fits of a loop are judged statistically. Its data agree")
        assert both.traced.evidence
        return self._timed.judge(procedure_of(both.r), both.call, both.r, both.port, both.traced.evidence)


def _not_compared(error: NotCoveredError) -> Verdict:
    return Verdict("", Status.NOT_COVERED, reason=f"Not compared, since {error}.")


def _as_its_fit(fit: _Fit | None) -> Verdict:
    if fit is None or not fit.status.agrees:
        raise NotCoveredError("its rows agree, but its model was not shown to behave as R's does")
    note = f"Its rows agree, and its model was judged at {fit.place}."
    return Verdict("", fit.status, notes=(note,), not_judged=("the predictions themselves",))


def _judge_metric(both: Pair, as_made: PythonCall) -> Verdict:
    """Another library's figure must be R's, or the right one where R's is wrong."""
    counterpart = counterpart_of(as_made)
    assert counterpart
    found = []
    for r_defects in (True, False):
        ours, theirs = counterpart.figures(with_defects(both.r, r_defects).perform(), both.result)
        found.append(compare_figures(*({both.r.name: np.asarray(each, float)} for each in (ours, theirs))))
    (status, divergence), (right, _) = found
    if not (status.agrees or right.agrees):
        return differs(f"The data agree, but {as_made.label} computes another figure from them.", divergence)
    not_judged = (*both.traced.not_judged, f"any other figure of {as_made.label} or of R's call")
    corrections = (divergence,) if divergence else ()
    return Verdict("", status if status.agrees else right, corrections=corrections, not_judged=not_judged)
