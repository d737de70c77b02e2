"""Cases for AdaBoost."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from parity.ground.case import Case
from parity.procedures.case_inputs import as_jobs_ask, held_out, labelled, labelled_case
from pyimpl.boost.estimator import M1


def _missing_only_in_new_rows() -> dict[str, pd.DataFrame]:
    frames = held_out(labelled("Pima"))
    return frames | {"test": frames["test"].assign(glu=frames["test"]["glu"].mask(frames["test"]["age"] < 30))}


def _levels_reversed() -> dict[str, pd.DataFrame]:
    frame = labelled("kyphosis")
    return held_out(frame.assign(y=frame["y"].cat.reorder_categories(["present", "absent"])))


def _weightless_side() -> dict[str, pd.DataFrame]:
    """Simulated. Within three rounds one side of a split weighs too little to change a sum."""
    columns = {
        "first": [1] * 13,
        "a": [8, 7, 3, 5, 3, 4, 9, 2, 1, 10, 1, 9, 7],
        "b": [4, 5, 3, 10, 3, 7, 9, 8, 2, 1, 2, 9, 5],
        "site": pd.Categorical(["only"] * 13),
        "y": pd.Categorical(["no", "yes", *["no"] * 11]),
    }
    return {"train": pd.DataFrame(columns)}


def cases() -> Iterator[Case]:
    def boost(name: str, inputs: dict[str, pd.DataFrame] | None = None, iter: int = 12, **arguments: Any) -> Case:
        return labelled_case("adaboost", name, inputs, iter=iter, **arguments)

    for name in ("kyphosis", "Pima", "WHAS500", "simulated-ties"):
        yield labelled_case("adaboost", f"{name}/default")
    for depth in range(1, 5):
        yield boost(f"WHAS500/m1-depth-{depth}", iter=60 // depth, maxdepth=depth, **M1)
    for kind in ("discrete", "real", "gentle"):
        yield boost(f"biopsy/{kind}", type=kind, nu=0.5)
        yield boost(f"Carseats/{kind}-logistic", type=kind, loss="logistic", maxdepth=3)
        yield boost(f"simulated-ties/{kind}-deep", iter=6, type=kind, nu=1, cp=0, minsplit=4)
    factors = held_out(labelled("cost").select_dtypes("category"))
    yield boost("cost/gentle-with-minbucket-0", factors, type="gentle", minsplit=0, maxdepth=4)
    yield boost("pbc/surrogates")
    yield boost("pbc/no-surrogates", maxsurrogate=0, type="gentle")
    yield boost("pbc/two-surrogates", maxsurrogate=2, maxcompete=1, usesurrogate=1, surrogatestyle=1)
    yield boost("Pima/gaps-only-in-new-rows", _missing_only_in_new_rows())
    yield boost("Pima/old-sampler", sample_kind="Rounding", bag_frac=0.25, minbucket=3)
    yield boost("Pima/real-on-one-row", {"train": labelled("Pima"), "test": labelled("Pima")[2:3]}, 2, type="real")
    yield boost("simulated-levels/many-levels", iter=5, maxdepth=3)
    yield boost("simulated-ties/m1", iter=30, maxdepth=3, **M1)
    yield boost("cost/one-class-predicted", maxdepth=1, cp=0.2)
    yield boost("kyphosis/levels-reversed", _levels_reversed())
    deep = {"type": "gentle", "nu": 1, "cp": -1, "minsplit": 0, "minbucket": 1, "sample_kind": "Rounding"}
    yield Case("adaboost/simulated/weightless-side", "adaboost", _weightless_side(), deep | {"iter": 4}, 2**31 - 1)
    wanted = ("new_score", "new_label", "train_error_curve", "new_error_curve", "importance")
    yield as_jobs_ask("adaboost", "TRACE", wanted, **M1, iter=20, maxdepth=2, maxcompete=0, maxsurrogate=0)
