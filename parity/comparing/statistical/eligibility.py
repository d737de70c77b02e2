"""Which candidates may be judged statistically. A port that has R's random numbers has no excuse to differ."""

from collections.abc import Collection

from parity.ground.case import Case
from parity.ground.verdict import Sides
from parity.judging.candidates import Candidate
from parity.judging.divergence import find_divergence
from parity.procedures.registry import BY_NAME, MODELS


def differing_outputs(sides: Sides) -> set[str]:
    given = (output for output in BY_NAME[sides.procedure].outputs if output.name in sides.other)
    return {output.name for output in given if find_divergence(output, sides.r, sides.r | sides.other)}


def why_exact(case: Case, candidate: Candidate, sides: Sides, ranked: Collection[str]) -> str:
    """The reason that the exact verdict stands, if there is one."""
    model, differing = MODELS[case.procedure], differing_outputs(sides)
    if (candidate.traits.stands_for and not model.has_one_fit) or (differing and differing <= set(ranked)):
        return ""
    if candidate.traits.is_pyimpl:
        return "pyimpl must be R's very model."
    if sign := model.shares_stream(sides.r, sides.other):
        return f"{sign}, so it has R's random numbers."
    if model.is_random(model.arguments(case)) or (
        differing and differing <= model.drawn_otherwise(case, sides.r, sides.other)
    ):
        return ""
    return "With these arguments R's model does not depend on the seed."
