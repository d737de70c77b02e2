"""The planted mistakes. Each has a built-in case that shows it, and the output that by reasoning it must spoil first.

A `place` is given where reasoning settles that too. Otherwise the port's own working says where it slipped.
"""

import functools
from dataclasses import dataclass, replace

from parity.ground.files import ANSWERS_FOLDER
from parity.judging.engines import RecordedR
from parity.judging.exact import judge_outputs
from parity.procedures import catalog
from tests.parity.planted import boosting, cart, draws, forest, metrics
from tests.parity.planted.work import Work

_PORTS = {
    "random": draws.port,
    "forest": forest.port,
    "survival-tree": forest.port,
    "survival-curve": metrics.curves,
    "logrank": metrics.logrank,
    "concordance": metrics.concordance,
    "brier": metrics.brier,
    "adaboost": boosting.port,
    "tree": cart.port,
}


@dataclass(frozen=True)
class Mistake:
    name: str
    case: str
    output: str
    place: str | None = None


_ROOT = "tree 1, node 1 (root)"
_BY_CASE = {
    "random/rejection/permutation": [
        ("numpy's seeding", "sample", "position 1"),
        ("the sampler of R before 3.6", "sample", "position 1"),
        ("the pool keeps its order", "sample"),
        ("no draw for a forced pick", "runif", "position 1"),
    ],
    "random/rejection/large-population": [("53-bit uniforms", "runif", "position 1")],
    "random/rejection/prob": [("a stable sort of probabilities", "sample")],
    "forest/veteran/factors": [
        ("censored times on the grid", "times"),
        ("the textbook's shuffle", "inbag"),
        ("a bootstrap with replacement", "inbag"),
        ("sample size rounded down", "inbag"),
        ("one stream for sample and splits", "nodes"),
        ("midpoint cuts", "nodes"),
        ("mtry rounded down", "nodes"),
        ("node size as a leaf limit", "nodes"),
        ("node size as a parent limit", "nodes"),
        ("factors cut like numbers", "nodes"),
        ("constant variables stay eligible", "nodes"),
        ("curves that step late", "leaf_chf"),
        ("out-of-bag rows in the leaves", "leaf_chf"),
        ("exp(-H) in a leaf", "leaf_survival"),
        ("exp(-H) for the forest", "survival"),
        ("mortality as the last hazard", "mortality", "row 1"),
        ("out-of-bag sums over all trees", "oob_mortality"),
    ],
    "forest/WHAS500/small-samples": [("grid positions cut off", "times")],
    "forest/veteran/stumps": [("the root at depth 1", "nodes", _ROOT)],
    "forest/GBSG2/new-data": [("repeated rows count once", "nodes")],
    "survival-tree/veteran/saturated": [
        ("> without the tolerance", "nodes"),
        ("the last tie wins", "nodes"),
        ("a variance that ignores ties", "nodes"),
        ("no draws when every variable is tried", "nodes"),
    ],
    "survival-curve/veteran/all-rows": [
        # The first censoring in veteran is on day 25. -log(1 - h) is never h, and the first death is on day 1.
        ("censored rows leave before tied events", "at_risk", "time 25"),
        ("-log S for the hazard", "nelson_aalen", "time 1"),
    ],
    "logrank/veteran/celltype": [
        ("a variance that ignores ties", "variance", "group 1, group 1"),
        ("sum of (O - E)^2 / E", "statistic", ""),
    ],
    "concordance/veteran/harrell": [
        ("high risk means long life", "pairs", "concordant pairs"),
        ("a censoring tied with an event is left out", "pairs"),
        ("tied events are compared", "pairs"),
        ("no credit for tied risks", "c_index", ""),
    ],
    "concordance/GBSG2/uno": [("G(T) for G(T-)", "c_index", ""), ("1 / G for 1 / G^2", "c_index", "")],
    "concordance/simulated-ties/uno-tied-tau": [("events at tau are left out", "c_index", "")],
    "brier/veteran/pec-event-times": [
        # Day 25 has deaths as well as that first censoring.
        ("G(T) for G(T-)", "brier", "time 25"),
        ("tied events stay at risk of censoring", "brier", "time 25"),
        ("a mean over uncensored rows", "brier", "time 25"),
        ("an event at t is still to come", "brier", "time 1"),
        ("trapezoids for steps", "ibs", ""),
        ("a range from the first time", "ibs", ""),
    ],
    "adaboost/kyphosis/default": [
        ("each bag drawn after the last tree's folds", "nodes"),
        ("low values always go left", "nodes"),
        ("no minbucket", "nodes"),
        ("no pruning by cp", "nodes"),
        ("the bag's weights rescaled", "node_risk", _ROOT),
        ("the textbook's alpha", "alpha", "iteration 1"),
        ("the error in the bag", "alpha", "iteration 1"),
        ("only missed rows gain weight", "node_risk", "tree 2, node 1 (root)"),
    ],
    "adaboost/Pima/old-sampler": [
        ("bag.frac as the share kept", "nodes", _ROOT),
        ("no row of each class forced into the bag", "nodes"),
    ],
    "adaboost/WHAS500/m1-depth-3": [("a stable sort", "nodes"), ("the last tied predictor wins", "nodes")],
    "tree/Pima/default": [
        ("Gini for deviance", "nodes"),
        ("cuts at data values", "nodes", _ROOT),
        ("more than mincut rows", "nodes"),
        ("mindev as documented", "nodes"),
        ("mindev of the node", "nodes"),
        ("the last tie wins", "nodes"),
        ("half the deviance", "node_deviance", _ROOT),
        ("cost per leaf, not per split", "deviance.size"),
    ],
    "tree/kyphosis/six-digit-cuts": [("cuts at full precision", "nodes", _ROOT)],
}
CASES = list(_BY_CASE)
MISTAKES = [Mistake(name, case, *spoilt) for case, listed in _BY_CASE.items() for name, *spoilt in listed]


def work_on(case, mistake=None):
    work = Work(mistake)
    _PORTS[case.procedure](case, work)
    return work


@functools.cache
def judged(case_name, mistake=None):
    """The port's working, and the verdict on the outputs it gives, against the shipped fixture."""
    (case,) = catalog.select(case_name)
    work, answer = work_on(case, mistake), RecordedR(ANSWERS_FOLDER).answer(case)
    outputs = work.outputs()
    ported = replace(answer, outputs={name: values for name, values in answer.outputs.items() if name in outputs})
    return work, judge_outputs(case, ported, "port", outputs)
