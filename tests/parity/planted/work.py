"""A port's working: every result in the order it was reached, under the name of its place."""

import math

import numpy as np


class Work:
    """A port asks `errs(name)` wherever a porter could go wrong, and notes each result as it gets it."""

    def __init__(self, mistake=None):
        self.mistake = mistake
        self.steps = []
        self._outputs = {}

    def errs(self, mistake):
        return mistake == self.mistake

    def note(self, output, value, places=("",)):
        """A whole output, with a place for each of its values."""
        self._outputs[output] = np.asarray(value)
        self.steps.append((output, np.atleast_1d(value), places))

    def add(self, output, value, place, within=None):
        """One more value of an output, or one more row if its columns are named `within` that place."""
        self._outputs.setdefault(output, []).append(value)
        places = [place] if within is None else [f"{place}, {each}" for each in within]
        self.steps.append((output, [value] if within is None else value, places))

    def outputs(self):
        return {name: _as_array(values) for name, values in self._outputs.items()}


def _as_array(values):
    if isinstance(values, list) and isinstance(values[0], dict):
        return np.asarray(np.rec.fromrecords([tuple(row.values()) for row in values], names=list(values[0])))
    return np.asarray(values)


def first_slip(right, wrong):
    """The output and place where the mistake first changed a result. This knows nothing of R or of the judge."""
    for (output, values, places), (_, others, _) in zip(right.steps, wrong.steps, strict=False):
        for place, value, other in zip(places, values, others, strict=False):
            if _changed(value, other):
                return output, place
    return None


def _changed(value, other):
    if isinstance(value, dict | str):
        return str(value) != str(other)
    return not (math.isclose(value, other, rel_tol=1e-12) or (math.isnan(value) and math.isnan(other)))


def numbered(noun, count):
    return [f"{noun} {number}" for number in range(1, count + 1)]


def at_times(times):
    return [f"time {time:.15g}" for time in times]
