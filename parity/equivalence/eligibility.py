"""Which candidates may be judged statistically. A port that has R's random numbers has no excuse to differ."""

from collections.abc import Collection

import numpy as np

from parity import procedures
from parity.candidates import Candidate
from parity.case import Case, Outputs
from parity.divergence import find_divergence
from parity.procedures.outcomes import class_codes
from parity.verdict import Sides


def differing_outputs(sides: Sides) -> set[str]:
    given = (output for output in procedures.BY_NAME[sides.procedure].outputs if output.name in sides.other)
    return {output.name for output in given if find_divergence(output, sides.r, sides.r | sides.other)}


def why_exact(case: Case, candidate: Candidate, sides: Sides, ranked: Collection[str]) -> str:
    """The reason that the exact verdict stands, if there is one."""
    model, differing = procedures.MODELS[case.procedure], differing_outputs(sides)
    if candidate.traits.stands_for or (differing and differing <= set(ranked)):
        return ""
    if candidate.traits.is_pyimpl:
        return "pyimpl must be R's very model."
    if sign := model.shares_stream(sides.r, sides.other):
        return f"{sign}, so it has R's random numbers."
    if model.is_random(model.arguments(case)) or (
        differing == {"new_class"} and _only_at_ties(case, sides.r, sides.other)
    ):
        return ""
    return "With these arguments R's model does not depend on the seed."


def _only_at_ties(case: Case, r: Outputs, other: Outputs) -> bool:
    """R labels a row by a draw if its classes tie."""
    probability, called = r["new_probability"], class_codes(other["new_class"], case.data["train"])
    return bool((probability[np.arange(len(called)), called] == probability.max(axis=1)).all())
