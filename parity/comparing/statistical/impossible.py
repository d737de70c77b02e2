"""What no seed of R's could give. It takes one run to find, and no margin excuses it."""

from collections.abc import Collection

import numpy as np

from parity.ground.case import Array, Case, Outputs
from parity.ground.output import Output, Scale
from parity.ground.tolerances import ROUNDING
from parity.procedures.base import CURVE_ROW, NEW_ROW, ROW
from parity.procedures.model import SLACK
from parity.procedures.outcomes.classes import class_codes
from parity.procedures.registry import BY_NAME
from pyimpl.steps import StepFunction


def impossibility(case: Case, r: Outputs, other: Outputs, ranked: Collection[str] = ()) -> str:
    """In words, the first such thing in the `other` outputs. `r` is R's answer to the same case, on any seed."""
    procedure = BY_NAME[case.procedure]
    assert procedure.model
    times = other.get("times", r.get("times"))
    if times is not None and not (times.ndim == 1 and len(times) and (np.diff(times, prepend=-np.inf) > 0).all()):
        return "Its times are not one row of numbers that rise."
    for output in procedure.outputs:
        if output.scale and (name := output.name) in other.keys() & r.keys():
            fault = _wrong_shape(output, r[name], other[name], times) or _wrong_values(
                output, case, r[name], other[name]
            )
            if fault:
                return f"Its {name} {fault}."
    aligned = on_rs_grid(procedure.outputs, other, r)
    for identity in procedure.model.identities:
        # Where one of R's defects breaks the relation, a port that copies the defect breaks it too.
        applies = set(identity.outputs) <= other.keys() & r.keys() - set(ranked) and identity.holds(r, case).all()
        if applies and not (holds := identity.holds(aligned, case)).all():
            count = f", in {np.count_nonzero(~holds):,} of {holds.size:,} rows" * (holds.size > 1)
            return f"In R, {identity.statement}. In the candidate it is not{count}."
    return ""


def _wrong_shape(output: Output, r: Array, values: Array, times: Array | None) -> str:
    needed = (len(values) if output.by_node and values.ndim else len(r), *r.shape[1:]) if r.ndim else ()
    if output.is_curve and times is not None:
        needed = (needed[0], len(times), *needed[2:])
    return "" if values.shape == needed else f"has the shape {values.shape}, and needs {needed}"


def _wrong_values(output: Output, case: Case, r: Array, values: Array) -> str:
    if output.scale == Scale.LABEL:
        strays = values[(class_codes(values, case.data["train"]) < 0) & (r != "")]  # R has none for an incomplete row
        return f"holds {str(strays[0])!r}, which is none of the classes" if len(strays) else ""
    if output.scale == Scale.FIXED:
        return "" if np.allclose(values, r, SLACK, ROUNDING.relative, True) else "is not R's, which no seed changes"
    if output.scale == Scale.DRAWS:
        is_alike = (values >= 0).all() and (values.sum(axis=1) == r.sum(axis=1)).all()
        return "" if is_alike else f"does not give each tree {r[0].sum():,.0f} draws, as R's does on every seed"
    values = values.astype(float)
    # Whether a row is ever out of bag, or a figure is defined, can be a matter of chance, and is judged over the seeds.
    if output.by_node or ({ROW, NEW_ROW, CURVE_ROW} & set(output.axes) and not output.name.startswith("oob_")):
        is_due = np.isfinite(r).all() if output.by_node else np.isfinite(r).reshape(len(r), -1).all(axis=1)
        if not np.isfinite(values[is_due]).all():
            return "holds NaN or infinity where R has a number"
    with np.errstate(invalid="ignore"):
        return next((fault for fault, is_so in _faults(output.scale, values) if is_so.any()), "")


def _faults(scale: Scale | None, values: Array) -> list[tuple[str, Array]]:
    beyond_bounds = ("is not between 0 and 1", np.abs(values - 0.5) > 0.5 + SLACK)
    if scale == Scale.SURVIVAL:
        return [beyond_bounds, ("rises with time, which a chance of survival cannot", np.diff(values) > SLACK)]
    if scale == Scale.HAZARD:
        falls = np.diff(values, axis=1) < -SLACK * (1 + values[:, 1:])
        return [("is negative", values < -SLACK), ("falls with time, which a cumulative hazard cannot", falls)]
    if scale == Scale.INCIDENCE:
        falls = ("falls with time, which a cumulative incidence cannot", np.diff(values, axis=1) < -SLACK)
        return [beyond_bounds, falls, ("adds up to more than 1 over the causes", values.sum(axis=2) > 1 + SLACK)]
    if scale == Scale.PROBABILITY:
        return [beyond_bounds, ("does not add up to 1 over the classes", np.abs(values.sum(axis=1) - 1) > SLACK)]
    return [beyond_bounds] if scale == Scale.ERROR_RATE else []


def on_rs_grid(listed: Collection[Output], outputs: Outputs, r: Outputs, also: Collection[float] = ()) -> Outputs:
    """With each curve read at R's times, and at any that are `also` given."""
    if "times" not in r:
        return outputs
    own, times = outputs.get("times", r["times"]), np.union1d(r["times"], list(also))
    if own.shape == r["times"].shape and np.allclose(own, r["times"], 2**-23, 0):  # in single precision
        own = r["times"]
    curves = {
        output.name: _read_at(times, own, outputs[output.name], float(output.scale == Scale.SURVIVAL))
        for output in listed
        if output.is_curve and not output.by_node and output.name in outputs
    }
    return outputs | curves | {"times": times}


def _read_at(times: Array, own: Array, curves: Array, start: float) -> Array:
    """Time is the second axis, and any third is for causes."""
    return np.asarray(np.moveaxis(StepFunction(own, np.moveaxis(curves, 1, -1), start)(times), -1, 1))
