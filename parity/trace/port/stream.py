"""The statements that keep a port's one RRandom where R's generator was."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from parity.ground.case import Array
from parity.procedures.calls import Call
from parity.trace.draws import draws_between
from parity.trace.port.source import comment
from parity.trace.records import file_of, one
from pyimpl import RRandom

_MOST_SKIPPED = 10_000_000


class Stream:
    """Each method returns lines of the port. `saved(state, call)` gives the Python that reads a state from a file.

    There is only ever one object, since a fit keeps drawing from the one that it was given.
    """

    def __init__(self, script: Path, saved: Callable[[Array, Call], str]) -> None:
        self._script, self._saved = script, saved
        self._kind = ""  # empty until the port has made its stream
        self._state: Array | None = None
        self._seed: tuple[int, float] | None = None
        self._marks: list[tuple[int, Array]] = []

    def mark(self, line: int, state: Array) -> None:
        self._marks.append((line, state))

    def seeded(self, call: Call) -> list[str]:
        """The script's last set.seed before this call, unless the port has it already."""
        seed = call.origin.get("seed")
        if not seed or call.usual_state is None or (one(seed, "value"), one(seed, "number")) == self._seed:
            return []
        value, kind = one(seed, "value"), _kind_of(call.usual_state)
        self._seed, self._state = (value, one(seed, "number")), RRandom(value).random_seed
        lines = comment(f"{file_of(seed, self._script)}:{int(one(seed, 'line'))}: set.seed({value})")
        if self._kind:
            return [*lines, f"stream.set_seed({value})", *self._sampler(kind)]
        self._kind = kind
        sampler = ', sample_kind="Rounding"' if kind == "Rounding" else ""
        return [*lines, f"stream = RRandom({value}{sampler})"]

    def made(self) -> list[str]:
        if self._kind:
            return []
        self._kind = "Rejection"
        return ["stream = RRandom()  # the script has set no seed so far"]

    def before(self, call: Call, end_state: Array | None, reads_it: bool) -> list[str]:
        """For a statement that leaves the stream at `end_state`, which is None if that is not known.

        One that `reads_it` needs it in place even if it then puts it back, as tuning does.
        """
        state = call.usual_state
        if state is None or not (reads_it or (call.drew if end_state is None else np.any(state != end_state))):
            # R's other generators are not ours, so how far such a call moves our stream is not known.
            self._state = None if state is None else self._state
            return []
        lines = self._skip(call, state)
        if lines is None:
            self._seed = None
            seeded, skip = self.seeded(call), self._skip(call, state, is_rewound=True)
            lines = self._restore(call, state, is_seeded=bool(seeded)) if skip is None else [*seeded, *skip]
        self._state, self._marks = end_state, []
        return lines

    def _skip(self, call: Call, state: Array, is_rewound: bool = False) -> list[str] | None:
        if self._state is None or (n := draws_between(self._state, state, _MOST_SKIPPED)) is None:
            return None
        sampler = self._sampler(_kind_of(state))
        if not n:
            return sampler
        reached, lines = 0, dict[int, None]()
        for line, mark in (*self._marks, (one(call.origin, "statement_line", call.line), state)):
            if (so_far := draws_between(self._state, mark, n) or 0) > reached:
                reached, lines[int(line)] = so_far, None
        where = f"in the code at line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
        where = "between that seed and the next call" if is_rewound else where
        text = f"Skip the {f'{n:,} numbers' if n > 1 else 'number'} that R drew {where}."
        return [*sampler, *comment(text), f"stream.runif({n})"]

    def _restore(self, call: Call, state: Array, is_seeded: bool) -> list[str]:
        why = "Its seed does not lead to it soon, or at all." if is_seeded else "The script had set no seed."
        lines = comment(f"R's generator as it stood here. {why}") + ["stream = RRandom()"] * (not self._kind)
        self._kind = _kind_of(state)
        return [*lines, f"state = {self._saved(state, call)}", 'stream.random_seed = state["value"]']

    def _sampler(self, kind: str) -> list[str]:
        has_changed, self._kind = kind != self._kind, kind
        return [f'stream.sample_kind = "{kind}"'] * has_changed


def _kind_of(state: Array) -> str:
    return "Rejection" if state[0] // 10_000 else "Rounding"
