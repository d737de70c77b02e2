"""The protocol of Austin and Lee (2011): AdaBoost.M1 against a pruned tree, over random two-thirds splits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from parity.errors import InputError
from parity.ground.case import LARGEST_SEED, Case, Outputs
from parity.ground.output import Output
from parity.ground.tolerances import COMPLEMENT, EXACT, ROUNDING
from parity.procedures.base import counted, named
from parity.procedures.classification_table.procedure import CELL, RATE
from parity.procedures.model import Engine
from parity.procedures.nodes import locate_node, show_node
from parity.procedures.outcomes.classes import classification
from parity.study.protocol import Protocol
from pyimpl.boost.estimator import M1

# The cohort is complete, so surrogates would only cost R time.
BOOSTING = M1 | {"iter": 100, "maxcompete": 0, "maxsurrogate": 0}
DEPTHS = (1, 2, 3, 4)
METHODS = (*(f"boosting, depth {depth}" for depth in DEPTHS), "pruned tree")
SETTABLE = ("iter", "nu", "bag_frac", "type", "loss", "cp", "minsplit", "minbucket")

_FEWEST_ROWS = 15


@dataclass(frozen=True, eq=False)
class BoostingProtocol(Protocol):
    """A replicate is one split. The first is also the one that is looked at in detail."""

    name = "boosting"
    r_packages = ("ada", "rpart", "tree")

    boosting: Mapping[str, Any]

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(classes := self.frame["y"].cat.categories) != 2:
            raise InputError(
                f"The outcome has {len(classes)} classes, and AdaBoost takes two. Name the event with --event-value."
            )
        if len(self.frame) < _FEWEST_ROWS:
            raise InputError(f"{len(self.frame)} rows are too few to split. The study needs {_FEWEST_ROWS} or more.")

    @property
    def n_derivation(self) -> int:
        return round(len(self.frame) * 2 / 3)

    def replicate(self, index: int, engine: Engine) -> Outputs:
        stream, is_first = self.stream(index), index == 0
        derives = np.zeros(len(self.frame), np.bool_)
        derives[stream.sample(len(self.frame), self.n_derivation) - 1] = True
        seed = int(stream.sample(LARGEST_SEED, 1, replace=True)[0])
        frame = self.frame.assign(y=self.frame["y"].cat.rename_categories(["negative", "positive"]))
        data = {"train": frame[derives], "test": frame[~derives]}
        history = {"error": "train_error_curve", "new_error": "new_error_curve", "importance": "importance"}
        wanted = ("new_class", *(history.values() if is_first else ()))
        boosted = [
            engine(Case("boost", "adaboost", data, {**self.boosting, "maxdepth": depth}, seed, wanted=wanted))
            for depth in DEPTHS
        ]
        wanted = ("new_class", "leaves", *(("nodes", "node_probability") if is_first else ()))
        tree = engine(Case("tree", "tree", data, {"prune": "misclass"}, seed, wanted=wanted))
        truth = data["test"]["y"] == "positive"
        tables = [classification(engine, truth, model["new_class"] == "positive") for model in (*boosted, tree)]
        outputs = {"leaves": tree["leaves"]} | {
            name: np.array([each[name] for each in tables]) for name in ("counts", "rates")
        }
        if is_first:
            outputs |= {name: np.array([each[own] for each in boosted]) for name, own in history.items()}
            outputs |= {name: tree[name] for name in ("nodes", "node_probability")}
        return outputs

    def outputs(self) -> tuple[Output, ...]:
        method = named(*METHODS)
        return (
            Output("error", COMPLEMENT, (method, counted("iteration"))),
            Output("new_error", COMPLEMENT, (method, counted("iteration"))),
            Output("importance", ROUNDING, (method, counted("predictor"))),
            Output("nodes", EXACT, (locate_node,), show=show_node),
            Output("node_probability", ROUNDING, (locate_node, counted("class"))),
            Output("leaves", EXACT),
            Output("counts", EXACT, (method, *CELL)),
            Output("rates", ROUNDING, (method, *RATE)),
        )
