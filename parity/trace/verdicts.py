"""One verdict for each place in the script, however often a loop comes to it."""

from collections import Counter
from dataclasses import dataclass, field, fields, replace
from typing import Any

from parity.ground.verdict import Finding, Status, Verdict
from parity.procedures.calls import Call

WORST_FIRST = (
    *(Status.DIFFERS, Status.NOT_RUN, Status.INCONCLUSIVE, Status.NOT_COVERED),
    *(Status.EQUIVALENT, Status.WITHIN_TOLERANCE, Status.IDENTICAL),
)


@dataclass(frozen=True)
class CallVerdict(Verdict):
    """The verdict on the calls of `function` at one `line` of `file`: of a loop's many `calls`, the worst.

    `drew` says whether any of them drew random numbers. `port_file` and `port_line` place its partner in a port.
    """

    file: str = ""
    line: int = 0
    function: str = ""
    calls: int = 1
    drew: bool = False
    port_file: str = ""
    port_line: int = 0


def at(file: str, line: int, function: str, verdict: Verdict, **more: Any) -> CallVerdict:
    own = {each.name: getattr(verdict, each.name) for each in fields(Verdict)}
    own |= {"case": f"{file}:{line} {function}".strip(), "file": file, "line": line, "function": function}
    return CallVerdict(**own, **more)


@dataclass
class _Place:
    worst: CallVerdict
    worst_call: int = 1
    counts: Counter[Finding] = field(default_factory=Counter)
    n_corrected: int = 0


class Places:
    """In the order in which the script first came to them."""

    def __init__(self) -> None:
        self._places: dict[tuple[str, int, str, str], _Place] = {}

    def add(self, call: Call, verdict: Verdict, **more: Any) -> None:
        new = replace(at(call.file, call.line, call.written, verdict, **more), drew=call.drew)
        place = self._places.setdefault((call.file, call.line, call.written, call.text), _Place(new))
        place.counts[new.status] += 1
        place.n_corrected += bool(new.corrections)
        old = kept = place.worst
        if WORST_FIRST.index(Status(new.status)) < WORST_FIRST.index(Status(old.status)):
            kept, place.worst_call = new, place.counts.total()
        # Printing a fit works out several figures, and any of them may be wrong.
        shown = {each.output for each in old.corrections}
        place.worst = replace(
            kept,
            drew=old.drew or new.drew,
            corrections=(*old.corrections, *(each for each in new.corrections if each.output not in shown)),
            not_judged=tuple(dict.fromkeys((*old.not_judged, *new.not_judged))),
        )

    def verdicts(self) -> list[CallVerdict]:
        return [_summed_up(place) for place in self._places.values()]


def _summed_up(place: _Place) -> CallVerdict:
    verdict, total = place.worst, place.counts.total()
    if total == 1:
        return verdict
    notes = []
    if not verdict.status.agrees and len(place.counts) > 1:
        counts = ", ".join(f"{n:,} {status}" for status, n in place.counts.most_common())
        notes.append(f"Of these calls: {counts}. This is call {place.worst_call:,}.")
    if place.n_corrected:
        notes.append(f"A defect of R's changes {place.n_corrected:,} of these calls. The first is shown.")
    return replace(verdict, case=f"{verdict.case}, {total:,} calls", calls=total, notes=(*verdict.notes, *notes))
