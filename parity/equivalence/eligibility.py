"""Which candidates may be judged statistically. A port that has R's random numbers has no excuse to differ."""

import numpy as np

from parity.candidates import Candidate
from parity.candidates.building import MODELS
from parity.case import Case
from parity.verdict import Sides

_SAME_BAG = 0.8
_PREDICTIONS = ("mortality", "new_mortality", "new_survival", "new_score", "new_probability", "new_class")


def why_exact(case: Case, candidate: Candidate, sides: Sides) -> str:
    """The reason that the exact verdict stands, if there is one."""
    r, other = sides.r, sides.other
    for name in (name for name in _PREDICTIONS if name in other):
        has_gaps = other[name].dtype.kind == "f" and np.isfinite(r[name]).all() and not np.isfinite(other[name]).all()
        if has_gaps or other[name].shape[:1] != r[name].shape[:1]:
            return f"Its {name} lacks a finite value for each row."
    if candidate.has_adapter:
        return ""
    if candidate.target in MODELS.values():
        return "pyimpl must be R's very model."

    def matches(name: str) -> bool:
        return name in other and r[name].shape == other[name].shape and r[name].tolist() == other[name].tolist()

    if _same_first_bag(sides):
        return "It draws R's rows, so it has R's random numbers."
    if matches("membership") and r["membership"].max() > 1:
        return "Its trees part the rows as R's do, so it has R's random numbers."
    if not _is_random(case) and not _only_labels_differ(sides):
        return "With these arguments R's model does not depend on the seed."
    return ""


def _same_first_bag(sides: Sides) -> bool:
    """ada keeps no bags, but the gain at its first root depends on little else."""
    r, other = sides.r, sides.other
    if "inbag" in other and other["inbag"].shape[1:] == r["inbag"].shape[1:] and len(other["inbag"]):
        # Nearly the same is enough, since a port with a wrong sample size draws the same rows first.
        bags = r["inbag"][0], other["inbag"][0]
        return all(map(np.ptp, bags)) and bool(np.corrcoef(*bags)[0, 1] > _SAME_BAG)
    if sides.procedure == "adaboost" and len(other.get("node_improve", ())):
        return bool(np.isclose(r["node_improve"][0], other["node_improve"][0], rtol=1e-9, atol=0))
    return False


def _is_random(case: Case) -> bool:
    r = MODELS[case.procedure]().get_params() | dict(case.arguments)
    return bool(r.get("prune", True)) and 0 < r.get("bag_frac", 0.5) < 1


def _only_labels_differ(sides: Sides) -> bool:
    """tree labels a row by a draw if its classes tie."""
    r, other = sides.r, sides.other
    if "new_class" not in other or other["new_class"].shape != r["new_class"].shape:
        return False
    if "nodes" in other or "new_score" in other:
        return False
    probability = np.sort(r["new_probability"])
    same = "new_probability" not in other or (
        other["new_probability"].shape == probability.shape
        and np.allclose(other["new_probability"], r["new_probability"], rtol=1e-12, atol=0)
    )
    return bool(same and ((other["new_class"] == r["new_class"]) | (probability[:, -1] == probability[:, -2])).all())
