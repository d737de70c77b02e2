"""Repeats each call in pyimpl, and sets the result against R's."""

import hashlib
import math
import re
import warnings
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template
from typing import Any

import pyimpl
import pyimpl.metrics
import pyimpl.resampling
from parity.ground.case import Outputs
from parity.ground.verdict import Evidence, Status, Verdict
from parity.judging.divergence import compare, find_divergence
from parity.judging.engines import as_array
from parity.procedures.calls import Call, NotCoveredError, Step
from parity.procedures.usage import gathered
from parity.trace.records import as_call, read_record
from rbridge.pins import DEFAULT_VERSION

CALLS: dict[str, Callable[[Call], Step]] = gathered("calls", "CALLS")
# What an expression may name.
MODULES = (pyimpl, pyimpl.metrics, pyimpl.resampling)
PUBLIC = {name: getattr(each, name) for each in MODULES for name in each.__all__}

_MOST_FITS_HELD = 8


@dataclass(frozen=True)
class _Fit:
    model: Any
    X: Any


class Replay:
    """A fit's record stays in `folder`, so that one which is no longer held can be made again for a later call.

    `adjust` changes such a fit, and any call given to `outputs_of`, as an audit does to try another release.
    """

    def __init__(self, script: Path, folder: Path, adjust: Callable[[Call], Call] = lambda call: call) -> None:
        self._script, self._folder, self._adjust = script, folder, adjust
        self._stream = pyimpl.RRandom(0)
        self._end_state = self._stream.random_seed
        self._fits: OrderedDict[tuple[str, bool], _Fit] = OrderedDict()

    def judge(self, call: Call, path: Path, evidence: Evidence) -> tuple[Verdict, Step | None]:
        """`path` holds the call's record, and is moved or removed."""
        step = None
        try:
            if call.not_covered:
                raise NotCoveredError(call.not_covered)
            step = CALLS[call.watched](call)
            verdict = self._compared(call, step)
            step = replace(step, end_state=self._end_state)
        except NotCoveredError as error:
            verdict, step = _not_covered(call, str(error)), None
        except ValueError as error:
            verdict, step = _not_covered(call, f"pyimpl refuses it: {str(error).removesuffix('.')}"), None
        # Pruning may give back the very tree that it was given, whose own record must then stay.
        if call.made and verdict.status.agrees and not self._record_of(call.made).exists():
            path.replace(self._record_of(call.made))
        path.unlink(missing_ok=True)
        return replace(verdict, evidence=evidence, notes=(*verdict.notes, *call.notes)), step

    def outputs_of(self, call: Call) -> Outputs:
        """As R would give them, with its defects."""
        call = self._adjust(call)
        return self._outputs(call, CALLS[call.watched](call), r_defects=True)

    def _compared(self, call: Call, step: Step) -> Verdict:
        listed = {output.name: output for output in step.outputs}
        r = as_outputs(call.outputs, step)
        status, divergence = compare(step.outputs, r, self._outputs(call, step, r_defects=True))
        version = call.versions.get("randomForestSRC", DEFAULT_VERSION)
        if status.differs and version != DEFAULT_VERSION and not step.follows_release:
            raise NotCoveredError(
                f"here pyimpl follows only randomForestSRC {DEFAULT_VERSION}, and {version} gives another result"
            )
        verdict = Verdict("", status, divergence=divergence, not_judged=call.not_judged)
        if not (status.agrees and (suspect := [listed[name] for name in r if listed[name].has_defect])):
            return verdict
        if call.made:  # most of a fit's outputs are dear to read, and have no defect
            wanted = {name: call.outputs[name] for name in r if listed[name].has_defect}
            step = CALLS[call.watched](replace(call, outputs=wanted))
        right = self._outputs(call, step.for_defects or step, r_defects=False)
        return replace(verdict, corrections=tuple(filter(None, (find_divergence(each, r, right) for each in suspect))))

    def _outputs(self, call: Call, step: Step, r_defects: bool) -> Outputs:
        with warnings.catch_warnings(action="ignore", category=pyimpl.DataWarning):
            result, used = self._evaluate(call, step, r_defects)
            self._end_state = self._stream.random_seed if r_defects else self._end_state
            self._rewind(call)
            return as_outputs(step.read(result, used and used.model), step)

    def _evaluate(self, call: Call, step: Step, r_defects: bool) -> tuple[Any, _Fit | None]:
        if call.drew and step.needs_stream and call.usual_state is None:
            raise NotCoveredError("it drew from another generator than R's default, Mersenne-Twister")
        used = self._fit(call.model, r_defects) if re.search(r"\$model\b", step.expression) else None
        names = {**call.inputs, "stream": self._stream, "r_defects": r_defects}
        names |= {"model": used.model, "X_train": used.X} if used else {}
        names |= {f"model_{k}": self._fit(key, r_defects).model for k, key in enumerate(call.models, 1)}
        self._rewind(call)
        source = Template(step.expression).substitute({name: name for name in names})
        result = eval(source, PUBLIC | {"inf": math.inf, "nan": math.nan} | names)
        if call.made:
            self._fits[call.made, r_defects] = _Fit(result, used.X if used else call.inputs.get("X"))
            while len(self._fits) > _MOST_FITS_HELD:
                self._fits.popitem(last=False)
        return result, used

    def _rewind(self, call: Call) -> None:
        if (state := call.usual_state) is not None:
            self._stream.random_seed = state

    def _fit(self, key: str, r_defects: bool) -> _Fit:
        if not self._record_of(key).exists():
            raise NotCoveredError("its model was not fitted by a call that pyimpl could repeat")
        if (key, r_defects) not in self._fits:
            call = self._adjust(as_call(read_record(self._record_of(key)), self._script))
            self._evaluate(call, CALLS[call.watched](call), r_defects)
        self._fits.move_to_end((key, r_defects))
        return self._fits[key, r_defects]

    def _record_of(self, key: str) -> Path:
        return record_of_fit(self._folder, key)


def record_of_fit(folder: Path, key: str) -> Path:
    return folder / f"{hashlib.sha256(key.encode()).hexdigest()}.fit"


def as_outputs(values: Any, step: Step) -> Outputs:
    is_scalar = {output.name: not output.axes for output in step.outputs}
    arrays = {name: as_array(value) for name, value in values.items()}
    return {name: array.reshape(()) if is_scalar[name] else array for name, array in arrays.items()}


def _not_covered(call: Call, reason: str) -> Verdict:
    drew = "It drew random numbers." if call.drew else "It drew no random numbers."
    return Verdict("", Status.NOT_COVERED, reason=f"Not repeated, since {reason}. {drew}")
