"""One trace of a script, from its start to the verdicts."""

import signal
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from parity.errors import NoAnswerError
from parity.ground.case import Array
from parity.ground.verdict import Evidence, Status, Verdict
from parity.procedures.calls import Call, Step
from parity.trace import documents
from parity.trace.records import as_call, file_of, one, read_record, state_of
from parity.trace.replay import Replay
from parity.trace.script import Run
from parity.trace.verdicts import CallVerdict, Places, at

_NO_CALL = "The script made no call to a reference package, so nothing was checked."
_CACHED = "knitr took this chunk from its cache, so its code did not run. Delete the cache's folder and trace again."


class Listener(Protocol):
    """Follows a trace as it goes, to write a port or to compare with one."""

    def on_call(self, call: Call, step: Step | None, verdict: Verdict) -> None:
        """`step` is None if the call is not covered."""

    def on_stream(self, line: int, state: Array) -> None:
        """The generator's state after the top-level expression at this line, which changed it."""


@dataclass
class _Seen:
    platform: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    error: dict[str, Any] | None = None
    has_ended: bool = False
    obstacle: str = ""
    lacks_python: bool = False


def judge_run(run: Run, listeners: Sequence[Listener] = ()) -> list[CallVerdict]:
    """Raises NoAnswerError if R does not start."""
    replay, places, seen = Replay(run.script, run.folder), Places(), _Seen()
    cached: dict[tuple[str, int], CallVerdict] = {}

    def on_call(record: dict[str, Any], path: Path) -> None:
        call = as_call(record, run.script)
        evidence = Evidence("live", call.text, seen.versions | dict(call.versions), seen.platform)
        verdict, step = replay.judge(call, path, evidence)
        places.add(call, verdict)
        for listener in listeners:
            listener.on_call(call, step, verdict)

    for path in run.records():
        record = read_record(path)
        if (kind := one(record, "kind")) == "call":
            on_call(record, path)
        elif kind == "stream" and "end_state" in record:
            for listener in listeners:
                listener.on_stream(int(one(record, "line")), state_of(record, "end_state"))
        elif kind == "start":
            seen.platform, seen.versions = one(record, "platform"), {"R": one(record["versions"], "R")}
        elif kind == "document":
            seen.versions |= {package: version[0] for package, version in record["versions"].items()}
            seen.obstacle, run.not_judged = one(record, "obstacle"), ()
        elif kind == "python":
            seen.lacks_python = True
        elif kind == "cached":
            place = file_of(record, run.script), int(one(record, "line"))
            cached[place] = at(*place, "", Verdict("", Status.NOT_RUN, reason=_CACHED))
        elif kind == "end":
            seen.has_ended = True
        elif kind == "error":
            seen.error = record
        path.unlink(missing_ok=True)
    if not seen.platform and not run.timed_out:
        raise NoAnswerError("R did not start with our watcher, which needs R 4.0 or later. Name another with --r.")
    # A document that neither reached knitr nor got past the line that calls it was not run at all.
    if run.script.suffix.lower() in documents.SUFFIXES and ("knitr" in seen.versions or run.last_line > 1):
        run.how = documents.how_it_ran(seen.versions, seen.obstacle, seen.lacks_python)
    verdicts = [*places.verdicts(), *cached.values()]
    return [*verdicts, *_on_the_script(run, seen, has_calls=bool(verdicts))]


def _on_the_script(run: Run, seen: _Seen, has_calls: bool) -> list[CallVerdict]:
    """A script that did not reach its end is no pass, whatever came before."""
    file, line, status = run.script.name, run.last_line, run.process.returncode
    if run.timed_out:
        reason = f"The script was stopped here after {run.timeout:g} s. --timeout allows it longer."
    elif status and (error := seen.error):
        file, line = file_of(error, run.script), int(one(error, "line", line))
        reason = f"R stopped here: {one(error, 'message').strip()}{_advice(list(error.get('absent', ())))}"
    elif status:
        reason = f"R {f'crashed ({signal.strsignal(-status)})' if status < 0 else f'quit with status {status}'} here."
    elif not has_calls:
        line, reason = 1, _NO_CALL
    elif not seen.has_ended:
        reason = "The script quit here, before its end."
    elif run.not_judged:
        return [at(file, 1, "", Verdict("", Status.NOT_COVERED, reason=f"Not run: {'; '.join(run.not_judged)}."))]
    else:
        return []
    return [at(file, line, "", Verdict("", Status.NOT_RUN, reason=reason))]


def _advice(absent: list[str]) -> str:
    if not absent:
        return ""
    return (
        f"\nThis R lacks the packages {', '.join(absent)}. Use your own R with --r Rscript, or add them to the pinned "
        f"one from conda-forge with --packages {','.join(absent)}."
    )
