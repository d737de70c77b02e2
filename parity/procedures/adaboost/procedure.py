"""AdaBoost, against ada.

Data: `train`, with the outcome as a factor in the column y; optionally `test`.
Arguments: the estimator's, and `sample_kind`.
"""

import copy
import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from scipy.special import expit

from parity.ground.case import Array, Case, Outputs
from parity.ground.fixture import Answer
from parity.ground.output import Output, Scale
from parity.ground.tolerances import COMPLEMENT, EXACT, ROUNDING
from parity.ground.verdict import Verdict
from parity.procedures.base import NEW_ROW, NEXT_UNIFORM, ROW, Procedure, counted, on_request
from parity.procedures.model import SLACK, Fitted, Identity, Model, OtherDefaults, Readers, columns_of
from parity.procedures.nodes import (
    RULE,
    TWO_WAY_NODES,
    as_text,
    locate_node,
    locate_split,
    show_both_ways,
    split_margin,
)
from parity.procedures.outcomes.classes import (
    CLASSES,
    LIKELIEST,
    NEW_CLASSES,
    classes_of,
    in_level_order,
    towards_last_level,
)
from pyimpl import AdaBoost
from pyimpl.boost.estimator import M1

_ONLY_ROUNDING = 1e-13  # of a split's gain. ada's weights add up to 1
_GAINS = {"nodes": "node_improve", "splits": "split_improve"}


def _readers(fitted: Fitted, case: Case) -> Readers:
    model, X_new = fitted.model, fitted.X_new
    levels = case.data["train"]["y"].cat.remove_unused_categories().cat.categories

    def as_rs(score: Any) -> Array:
        return towards_last_level(score, classes_of(model, levels), levels)

    def next_uniform() -> Any:
        assert fitted.stream
        if X_new is not None:
            fitted.stream.runif(int(np.sum(halfway() == 0)))  # R's coin flips
        return fitted.stream.runif()

    n_halfway = math.ceil(ADABOOST.arguments(case)["iter"] / 2)
    halfway = cache(lambda: as_rs(list(islice(model.staged_decision_function(X_new), n_halfway))[-1]))
    nodes, splits = cache(lambda: as_text(model.nodes_)), cache(lambda: as_text(model.splits_))
    curve = cache(lambda: model.error_curve())
    readers: Readers = {
        "alpha": lambda: model.alpha_,
        "train_score": lambda: as_rs(model.train_score_),
        "weights": lambda: model.weights_,
    }
    if X_new is not None:
        readers |= {
            "new_score": lambda: as_rs(model.decision_function(X_new)),
            "new_class": lambda: np.asarray(model.predict(X_new)).astype(str),
            "new_probability": lambda: in_level_order(model.predict_proba(X_new), classes_of(model, levels), levels),
            "new_halfway_score": halfway,
        }
    # In this order, each is read before the next asks for more detail.
    return readers | {
        "nodes": lambda: nodes()[["tree", *RULE, "size"]],
        "node_risk": lambda: columns_of(nodes(), "risk"),
        "node_estimate": lambda: columns_of(nodes(), "estimate"),
        "node_improve": lambda: columns_of(nodes(), "improve"),
        "importance": lambda: model.feature_importances_,
        "splits": lambda: splits()[["tree", "node", "role", *RULE]],
        "split_improve": lambda: columns_of(splits(), "improve"),
        "train_error": lambda: curve().error,
        "train_kappa": lambda: curve().kappa,
        "oob_error": lambda: model.oob_error_,
        "varplot": lambda: model.varplot_scores(),
        "next_uniform": next_uniform,
    }


def _further_readers(fitted: Fitted, case: Case) -> Readers:
    right = copy.copy(fitted.model)
    right.r_defects = False
    return {
        "new_label": lambda: right.predict(fitted.X_new).astype(str),
        "train_error_curve": lambda: right.error_curve().error,
        "new_error_curve": lambda: right.error_curve(fitted.X_new, case.data["test"]["y"]).error,
    }


def _with_rs_coin_flips(r: Outputs, other: Outputs) -> Outputs:
    """ada labels a score of 0 by a draw that depends on how often it was asked to predict before."""
    if "new_score" not in r or "new_class" not in other or other["new_class"].shape != r["new_class"].shape:
        return other
    return other | {"new_class": np.where(r["new_score"] == 0, r["new_class"], other["new_class"])}


def _same_first_gain(r: Outputs, other: Outputs) -> str:
    """ada keeps no bags, but the gain at its first root depends on little else."""
    is_same = len(other.get("node_improve", ())) and np.isclose(r["node_improve"][0], other["node_improve"][0], 1e-9, 0)
    return "It draws R's rows" if is_same else ""


def _follows_sign(outputs: Outputs, case: Case) -> Array:
    last = str(case.data["train"]["y"].cat.remove_unused_categories().cat.categories[-1])
    return np.asarray((outputs["new_score"] == 0) | ((outputs["new_score"] > 0) == (outputs["new_class"] == last)))


def minbucket_of(arguments: Mapping[str, Any]) -> Any:
    return round(arguments["minsplit"] / 3) if arguments["minbucket"] is None else arguments["minbucket"]


def _explain_stray_split(case: Case, answer: Answer, verdict: Verdict) -> Verdict:
    """The verdict stands, since a wrong port could part from R at the same split."""
    found = verdict.divergence
    if not (found and found.position) or minbucket_of(ADABOOST.arguments(case)):
        return verdict
    name = _GAINS.get(found.output, found.output)
    gains = answer.outputs.get(name, ())[found.position[0] :] if name in _GAINS.values() else ()
    if not (len(gains) and gains[0] < _ONLY_ROUNDING):
        return verdict
    reason = (
        "R's split there gains only rounding error. With minbucket 0, rpart reads past its data, which can give such "
        "a split. Set minbucket to 1 on both sides, and compare again."
    )
    return replace(verdict, reason=reason)


# An iteration gives its nodes, then their other splits, then its stage weight.
def _when_grown(index: int, outputs: Any) -> tuple[int, ...]:
    return outputs["nodes"]["tree"][index], 0, index


def _when_ranked(index: int, outputs: Any) -> tuple[int, ...]:
    return outputs["splits"]["tree"][index], 1, index


def _when_weighed(index: int, outputs: Any) -> tuple[int, ...]:
    return index + 1, 2


ADABOOST = Model(
    AdaBoost,
    CLASSES,
    _readers,
    is_random=lambda arguments: 0 < arguments["bag_frac"] < 1,
    takes_incomplete_rows=lambda arguments: True,
    further_readers=_further_readers,
    shares_stream=_same_first_gain,
    with_rs_draws=_with_rs_coin_flips,
    other_defaults=lambda year: OtherDefaults("AdaBoost.M1 in place of ada's defaults", M1),
    identities=(
        LIKELIEST,
        Identity(("new_class", "new_score"), _follows_sign, "new_class follows the sign of new_score"),
        Identity(
            ("new_probability", "new_score"),
            lambda outputs, case: np.isclose(
                outputs["new_probability"][:, -1], expit(2 * outputs["new_score"]), 0, SLACK
            ),
            "new_probability is the logistic function of twice new_score",
        ),
    ),
)

_ITERATION, _PREDICTOR = counted("iteration"), counted("predictor")
_OUTPUTS = (
    replace(TWO_WAY_NODES, moment=_when_grown),
    *(
        Output(name, ROUNDING, (locate_node,), moment=_when_grown)
        for name in ("node_risk", "node_estimate", "node_improve")
    ),
    Output("splits", EXACT, (locate_split,), show=show_both_ways, margin=split_margin, moment=_when_ranked),
    Output("split_improve", ROUNDING, (locate_split,), moment=_when_ranked),
    Output("alpha", ROUNDING, (_ITERATION,), moment=_when_weighed, scale=Scale.NUMBER),
    *(Output(name, ROUNDING, (ROW,), scale=Scale.NUMBER) for name in ("train_score", "weights")),
    Output("train_error", COMPLEMENT, (_ITERATION,), has_defect=True, scale=Scale.ERROR_RATE),
    Output("train_kappa", COMPLEMENT, (_ITERATION,), has_defect=True, scale=Scale.NUMBER),
    Output("oob_error", COMPLEMENT, (_ITERATION,), has_defect=True, scale=Scale.ERROR_RATE),
    *(Output(name, ROUNDING, (_PREDICTOR,), scale=Scale.NUMBER) for name in ("importance", "varplot")),
    Output("new_halfway_score", ROUNDING, (NEW_ROW,), scale=Scale.NUMBER),
    Output("new_score", ROUNDING, (NEW_ROW,), has_defect=True, scale=Scale.NUMBER),
    *NEW_CLASSES,
    NEXT_UNIFORM,
    on_request("train_error_curve", _ITERATION, tolerance=COMPLEMENT),
    on_request("new_error_curve", _ITERATION, tolerance=COMPLEMENT),
)
_TELLING = ("new_score", "new_probability", "train_score")

_R_FILES = ("rpart/tables.R", "adaboost/adaboost.R")
_PLAIN = Procedure.of_model("adaboost", ADABOOST, _R_FILES, "adaboost", ("ada", "rpart"), _OUTPUTS, _TELLING)

PROCEDURES = (replace(_PLAIN, allow=_explain_stray_split),)
