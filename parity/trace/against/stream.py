"""Where R's script drew random numbers, and how far the port's stream is from R's."""

from pathlib import Path

import numpy as np

from parity.ground.case import Array
from parity.trace.draws import draws_between

_MOST_DRAWS = 10_000_000
_MOST_CHANGES = 50
_WORDS = 626


class Changes:
    """Each new state of R's generator with the line that led to it, in a file."""

    def __init__(self, path: Path) -> None:
        self._path, self._last, self.count = path, np.empty(0), 0

    def add(self, line: int, state: Array) -> None:
        if len(state) == _WORDS and not np.array_equal(state, self._last):
            with self._path.open("ab") as file:
                np.append(line, state).astype(np.int32).tofile(file)
            self._last, self.count = state, self.count + 1

    def between(self, start: int, stop: int) -> Array:
        start = max(start, stop - _MOST_CHANGES, 0)
        if start >= stop:
            return np.empty((0, _WORDS + 1), np.int64)
        words = np.fromfile(self._path, np.int32, (stop - start) * (_WORDS + 1), offset=start * (_WORDS + 1) * 4)
        return words.reshape(-1, _WORDS + 1).astype(np.int64)


def difference(r: Array, port: Array | None, changes: Array, line: int) -> str:
    """`changes` run from where the two were last in step up to this call, which is at `line`."""
    if port is None:
        return "The port gives it no random_state, so it does not have R's random numbers."
    if r[0] != port[0]:
        return "The random streams differ in their sample_kind, which is R's sample.kind."
    if n := draws_between(r, port, _MOST_DRAWS):
        return f"The port drew {_numbers(n)} than R before this call."
    if not (n := draws_between(port, r, _MOST_DRAWS)):
        return "The port's random stream is not R's: it started from another seed."
    lines, states = [*changes[:, 0].tolist(), line], [*changes[:, 1:], r]
    counts = [(lines[i], draws_between(states[i - 1], states[i], _MOST_DRAWS)) for i in range(1, len(states))]
    since_seed = max((i + 1 for i, (_, count) in enumerate(counts) if count is None), default=0)
    drawing = [(at, count) for at, count in counts[since_seed:] if count]
    found = list(dict.fromkeys([at for at, count in drawing if count == n] or [at for at, _ in drawing]))
    where = f", at line {' or '.join(map(str, found))}" if found else ""
    return f"R drew {_numbers(n)} before this call{where}."


def _numbers(n: int) -> str:
    return f"{n:,} more number{'s' * (n != 1)}"
