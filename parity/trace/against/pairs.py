"""Judges one call of the port's against R's: its data, then its arguments and random stream, then its result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from parity.ground.case import Outputs
from parity.ground.verdict import Divergence, Status, Verdict
from parity.judging.divergence import compare
from parity.procedures.calls import Call, NotCoveredError, Step
from parity.trace.against.calls import PythonCall
from parity.trace.against.inputs import ROUNDING, data_of, first_difference
from parity.trace.against.results import compare_figures, figures
from parity.trace.replay import as_outputs

_CHANGE_NO_MODEL = ("r_defects", "n_jobs")
_REFUSALS = (ValueError, TypeError, AttributeError, LookupError)


def differs(reason: str, divergence: Divergence | None = None) -> Verdict:
    return Verdict("", Status.DIFFERS, reason=reason, divergence=divergence)


def with_setting(call: PythonCall, name: str, value: Any) -> PythonCall:
    if name in call.parameters and name not in call.arguments:
        return replace(call, parameters={**call.parameters, name: value})
    return replace(call, arguments={**call.arguments, name: value})


def with_defects(call: PythonCall, r_defects: bool) -> PythonCall:
    return with_setting(call, "r_defects", r_defects) if "r_defects" in {**call.parameters, **call.arguments} else call


@dataclass
class Pair:
    """`r` is pyimpl's call for R's, which the trace has shown to give R's result, and `rest` the rest of its step.

    `r_model(r_defects)` gives the fit that `r` uses, and `port_model()` the one that the port's call used.
    """

    call: Call
    step: Step
    traced: Verdict
    r: PythonCall
    rest: Callable[[Any], Any]
    port: PythonCall
    result: Any
    r_model: Callable[[bool], Any]
    port_model: Callable[[], Any]

    def data_difference(self, tolerance: float = ROUNDING) -> str:
        ours = {name: value for name, value in data_of(self.r.arguments).items() if name in self.port.arguments}
        return first_difference(
            ours,
            self.port.arguments,
            is_fit=self.r.trains,
            takes_factors=self.port.library == "pyimpl",
            n_dropped=self._n_dropped,
            tolerance=tolerance,
        )

    @property
    def _n_dropped(self) -> int:
        return int(getattr(self.result, "n_dropped_" if self.r.is_fit else "rows_dropped", 0))

    def judge(self, model_difference: str, stream_difference: Callable[[], str]) -> Verdict:
        """For a call to pyimpl whose data agree. Another argument or stream that changes nothing is no difference."""
        status, divergence = self._compare(self._figures(self.result))
        if not status.agrees:
            if cause := model_difference or self._cause(stream_difference):
                return differs(cause)
            if not self._differs_only_in_form():
                culprit = f"{self.port.subclass} changes it" if self.port.subclass else "something else changed it"
                return differs(f"The data, arguments and stream agree, but not the result: {culprit}.", divergence)
            status = Status.WITHIN_TOLERANCE
        own = [name for name in self._other_settings if self.r.trains or name not in self.port.parameters]
        notes = [f"{self._in_words(name)} That does not change this result." for name in own]
        not_judged = self.traced.not_judged
        if self.port.name != self.r.name:
            not_judged += (f"what R's call gives beyond the port's {self.port.name}",)
        if isinstance(self.result, list):
            not_judged += ("which item of the result the port goes on to use",)
        if self.port.subclass:
            not_judged += (f"whatever {self.port.subclass} does outside this call",)
        corrections = self.traced.corrections
        if corrections and self.port.r_defects:
            notes.append("The port keeps R's defect, since it has r_defects=True.")
        return Verdict("", status, notes=tuple(notes), not_judged=not_judged, corrections=corrections)

    def corresponding(self) -> list[tuple[Any, Any]]:
        """Each array of the port's prediction after R's. Of another library's, only one number a row can be placed."""
        theirs = figures(self.result).values()
        if self.port.library == "pyimpl":
            ours = figures(with_defects(self._as_r, True).perform(self.r_model(True))).values()
            return list(zip(ours, theirs, strict=False))
        ours = figures(self.r.perform(self.r_model(True))).values()
        return [(one, other) for one in ours for other in theirs if one.ndim == other.ndim == 1]

    @cached_property
    def _as_r(self) -> PythonCall:
        """The port's method, with R's data, arguments and stream."""
        r = with_defects(self.r, self.port.r_defects)
        if r.name == self.port.name:
            return r
        arguments = {name: r.arguments.get(name, value) for name, value in self.port.arguments.items()}
        return replace(r, name=self.port.name, arguments=arguments)

    def _figures(self, result: Any) -> Outputs:
        if self.r.owner and not (self.r.trains or hasattr(result, "fit")):
            return figures(result)
        try:
            return as_outputs(self.step.read(self.rest(result), None), self.step)
        except _REFUSALS:  # as when the port's fit lacks an output of R's
            return {}

    def _performed(self, call: PythonCall, model: Callable[[], Any] | None = None) -> Outputs:
        try:
            used = None if not self.r.model else model() if model else self.r_model(self.port.r_defects)
            return self._figures(call.perform(used))
        except _REFUSALS:
            return {}

    @cached_property
    def _expected(self) -> Outputs:
        if not (expected := self._performed(self._as_r)):
            raise NotCoveredError("pyimpl cannot repeat the port's call on R's data")
        return expected

    def _compare(self, actual: Outputs, expected: Outputs | None = None) -> tuple[Status, Divergence | None]:
        expected = expected or self._expected
        if any(output.name in expected for output in self.step.outputs):
            return compare(self.step.outputs, expected, actual)
        return compare_figures(expected, actual)

    def _changes_result(self, call: PythonCall) -> bool:
        return not self._compare(self._performed(call))[0].agrees

    def _settings(self, call: PythonCall) -> Mapping[str, Any]:
        left_out = (*_CHANGE_NO_MODEL, *data_of(self._as_r.arguments))
        return {name: value for name, value in {**call.parameters, **call.arguments}.items() if name not in left_out}

    @cached_property
    def _other_settings(self) -> list[str]:
        ours, theirs = self._settings(self._as_r), self._settings(self.port)
        return [name for name in {**ours, **theirs} if not _is_same(ours.get(name), theirs.get(name))]

    def _in_words(self, name: str) -> str:
        ours: Any = self._settings(self._as_r).get(name)
        theirs: Any = self._settings(self.port).get(name)
        if np.ndim(ours) and np.shape(ours) == np.shape(theirs):
            first = int(np.argmax(np.ravel(ours) != np.ravel(theirs)))
            ours, theirs = (np.ravel(each)[first].item() for each in (ours, theirs))
            name = f"{name}, at position {first + 1},"
        shown = [f"{np.size(each):,} values" if np.ndim(each) else repr(each) for each in (ours, theirs)]
        return f"The argument {name} is {shown[0]} for R and {shown[1]} in the port."

    def _cause(self, stream_difference: Callable[[], str]) -> str:
        """Each difference is tried by itself, so that the one named is one that matters."""
        theirs, together = self._settings(self.port), self._as_r
        for name in self._other_settings:
            together = with_setting(together, name, theirs.get(name))
        if self._other_settings and self._changes_result(together):
            alone = {name: with_setting(self._as_r, name, theirs.get(name)) for name in self._other_settings}
            names = [name for name, call in alone.items() if self._changes_result(call)]
            return " ".join(map(self._in_words, names or self._other_settings))
        is_in_step = self.port.state is not None and np.array_equal(self.port.state, self.r.state)  # type: ignore[arg-type]
        if self.call.drew and not is_in_step and self._changes_result(replace(self._as_r, state=self.port.state)):
            return stream_difference()
        return self.data_difference(tolerance=0)

    def _differs_only_in_form(self) -> bool:
        """All that goes in is R's but for names and rows that pyimpl drops, so it is enough that pyimpl gave it."""
        on_rs_data = replace(self.port, arguments={**self.port.arguments, **data_of(self._as_r.arguments)})
        if self._changes_result(on_rs_data):
            return False
        own = self._performed(self.port, self.port_model)
        return bool(own) and not self._has_rs_form() and self._compare(self._figures(self.result), own)[0].agrees

    def _has_rs_form(self) -> bool:
        def form(model: Any) -> str:
            return repr([getattr(model, name, None) for name in ("feature_names_in_", "classes_", "n_dropped_")])

        if not self.r.owner:
            return True
        if self.r.trains:
            return form(self._as_r.perform()) == form(self.result)
        return form(self.r_model(self.port.r_defects)) == form(self.port_model())


def _is_same(ours: Any, theirs: Any) -> bool:
    return bool(np.array_equal(ours, theirs))
