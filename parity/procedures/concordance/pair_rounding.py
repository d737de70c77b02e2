"""Where the rounding of R's own sums of pairs passes the usual tolerance."""

from dataclasses import replace

from parity.ground.case import Case
from parity.ground.fixture import Answer
from parity.ground.frames import outcome_of
from parity.ground.tolerances import COMPLEMENT
from parity.ground.verdict import Status, Verdict
from pyimpl.metrics import concordance

_UNIT_ROUNDING = 2.0**-53


def allow_for_pec(case: Case, answer: Answer, verdict: Verdict) -> Verdict:
    """pec::cindex adds its pairs one at a time, and each addition can be off by one rounding.

    That much is allowed, but only where R is itself seen to be off.
    """
    if not (case.arguments.get("convention") == "pec" and verdict.divergence):
        return verdict
    r, other, scored = float(answer.outputs["c_index"]), verdict.divergence.other, case.data["scored"]
    accurate = concordance(outcome_of(scored), scored["risk"], **case.arguments)
    bound = accurate.comparable * _UNIT_ROUNDING
    own_error = abs(r - accurate.value)
    if isinstance(other, str) or not (COMPLEMENT.relative * r < own_error <= bound and abs(r - other) <= bound):
        return verdict
    note = (
        f"The gap of {abs(r - other):.1e} is within the rounding of pec's sum: {bound:.1e} for "
        f"{accurate.comparable:,} pairs, added one at a time."
    )
    return replace(verdict, status=Status.WITHIN_TOLERANCE, divergence=None, notes=(note,))


def allow_for_no_pairs(case: Case, answer: Answer, verdict: Verdict) -> Verdict:
    """With case weights and no pair to compare, survival divides one rounding error by another."""
    scored = case.data["scored"]
    if not ("weights" in scored and verdict.divergence and verdict.divergence.other == "NA"):
        return verdict
    by_row = {"strata": scored.get("strata"), "weights": scored["weights"]}
    if concordance(outcome_of(scored), scored["risk"], **case.arguments, **by_row, r_defects=True).comparable:
        return verdict
    reason = "No pair of rows is comparable, so R's figure is only what rounding left in its sums of weights."
    return replace(verdict, status=Status.INCONCLUSIVE, divergence=None, reason=reason)
