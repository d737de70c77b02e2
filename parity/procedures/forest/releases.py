"""The answers that were recorded from 21 builds of randomForestSRC, from 2.8.0 on.

The pinned Rs have only 3.6.0 and 3.4.1, so the other builds' fixtures are the only evidence for them.
"""

from collections.abc import Iterator
from typing import Any

from parity.ground.case import Case
from parity.ground.output import Output
from parity.ground.tolerances import COMPLEMENT, DIFFERENCE, EXACT, ROUNDING
from parity.procedures.base import ROW, Procedure, counted
from parity.procedures.case_inputs import data
from parity.procedures.forest import shared
from parity.procedures.forest.survival import FOREST

_WITH_OPENMP = ("2.8.0", "2.9.3", "2.11.0", "2.12.0", "2.12.1", "2.13.0", "2.14.0")
_WITHOUT = "2.9.3 2.12.1 2.13.0 2.14.0 3.0.0 3.0.2 3.1.1 3.2.2 3.2.3 3.3.3 3.4.1 3.4.5 3.5.1 3.6.1"
_FIRST_SEED = 301
_ROWS_KEPT = 12


def _in_pyimpl(case: Case, r_defects: bool) -> dict[str, Any]:
    model = FOREST.fit(case, r_defects).model
    outputs = {
        "leaves": model.leaf_counts_,
        "oob_mortality": model.oob_prediction_[:_ROWS_KEPT],
        "oob_error": model.oob_error_,
    }
    if "importance" in case.arguments:
        return outputs | {"importance": model.feature_importances_}
    return outputs | {"vimp": model.vimp(importance="permute"), "depth_threshold": model.minimal_depth().threshold}


PROCEDURE = Procedure(
    "release",
    shared.R_FILES,
    "release",
    shared.R_PACKAGES,
    _in_pyimpl,
    (
        Output("leaves", EXACT, (counted("tree"),)),
        Output("oob_mortality", ROUNDING, (ROW,)),
        Output("oob_error", COMPLEMENT, has_defect=True),
        Output("importance", DIFFERENCE, (shared.PREDICTOR,), has_defect=True),
        Output("vimp", DIFFERENCE, (shared.PREDICTOR,), has_defect=True),
        Output("depth_threshold", ROUNDING, has_defect=True),
    ),
    ("oob_mortality",),
    fits=FOREST,
)


def cases() -> Iterator[Case]:
    builds = [(version, True) for version in _WITH_OPENMP] + [(version, False) for version in _WITHOUT.split()]
    for place, name in enumerate(("veteran", "pbc", "WHAS500")):
        train = data(name).dropna()
        every_predictor = {"mtry": train.shape[1] - 2, "nodesize": 5, "nsplit": 3}
        variants: dict[str, dict[str, Any]] = {
            "default": {"ntree": 20},
            "all-predictors": {"ntree": 15, **every_predictor, "importance": "permute"},
            "importance": {"ntree": 20, "importance": True},
            "random-importance": {"ntree": 10, "nodesize": 8, "importance": "random"},
        }
        for seed, (variant, arguments) in enumerate(variants.items(), _FIRST_SEED + place * len(variants)):
            for version, openmp in builds:
                label = f"release/{name}/{version}{'-openmp' * openmp}-{variant}"
                yield Case(label, "release", {"train": train}, arguments | {"version": version, "openmp": openmp}, seed)
