"""Cases for AdaBoost, classification trees and classification tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from parity.case import Case
from parity.catalog.inputs import data, seed_of, split
from pyimpl.boost.estimator import M1

_NEW_ROWS = 40


def _labelled(name: str) -> pd.DataFrame:
    """Survival data is classified by its event, or for WHAS500 by death within 30 days."""
    frame = data(name)
    if "y" in frame:
        return frame
    if name == "Carseats":
        X, is_second = frame.drop(columns="Sales"), frame["Sales"] > 8
    elif name == "WHAS500":
        X, is_second = frame.drop(columns=["time", "event", "los"]), (frame["event"] == 1) & (frame["time"] <= 30)
    else:
        X, is_second = frame.drop(columns=["time", "event"]), frame["event"] == 1
    return X.assign(y=pd.Categorical.from_codes(is_second.astype(int), pd.Index(["no", "yes"])))


def _held_out(frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return dict(zip(("train", "test"), split(frame, max(4, len(frame) // _NEW_ROWS)), strict=True))


def _case(procedure: str, name: str, inputs: dict[str, pd.DataFrame] | None = None, **arguments: Any) -> Case:
    inputs = inputs or _held_out(_labelled(name.partition("/")[0]))
    return Case(f"{procedure}/{name}", procedure, inputs, arguments, seed_of(name))


def _gaps_only_in_new_rows() -> dict[str, pd.DataFrame]:
    frames = _held_out(_labelled("Pima"))
    return frames | {"test": frames["test"].assign(glu=frames["test"]["glu"].mask(frames["test"]["age"] < 30))}


def _levels_reversed() -> dict[str, pd.DataFrame]:
    frame = _labelled("kyphosis")
    return _held_out(frame.assign(y=frame["y"].cat.reorder_categories(["present", "absent"])))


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


def _boosted() -> Iterator[Case]:
    def boost(name: str, inputs: dict[str, pd.DataFrame] | None = None, iter: int = 12, **arguments: Any) -> Case:
        return _case("adaboost", name, inputs, iter=iter, **arguments)

    for name in ("kyphosis", "Pima", "WHAS500", "simulated-ties"):
        yield _case("adaboost", f"{name}/default")
    for depth in range(1, 5):
        yield boost(f"WHAS500/m1-depth-{depth}", iter=60 // depth, maxdepth=depth, **M1)
    for kind in ("discrete", "real", "gentle"):
        yield boost(f"biopsy/{kind}", type=kind, nu=0.5)
        yield boost(f"Carseats/{kind}-logistic", type=kind, loss="logistic", maxdepth=3)
        yield boost(f"simulated-ties/{kind}-deep", iter=6, type=kind, nu=1, cp=0, minsplit=4)
    factors = _held_out(_labelled("cost").select_dtypes("category"))
    yield boost("cost/gentle-with-minbucket-0", factors, type="gentle", minsplit=0, maxdepth=4)
    yield boost("pbc/surrogates")
    yield boost("pbc/no-surrogates", maxsurrogate=0, type="gentle")
    yield boost("pbc/two-surrogates", maxsurrogate=2, maxcompete=1, usesurrogate=1, surrogatestyle=1)
    yield boost("Pima/gaps-only-in-new-rows", _gaps_only_in_new_rows())
    yield boost("Pima/old-sampler", sample_kind="Rounding", bag_frac=0.25, minbucket=3)
    yield boost("Pima/real-on-one-row", {"train": _labelled("Pima"), "test": _labelled("Pima")[2:3]}, 2, type="real")
    yield boost("simulated-levels/many-levels", iter=5, maxdepth=3)
    yield boost("simulated-ties/m1", iter=30, maxdepth=3, **M1)
    yield boost("cost/one-class-predicted", maxdepth=1, cp=0.2)
    yield boost("kyphosis/levels-reversed", _levels_reversed())
    deep = {"type": "gentle", "nu": 1, "cp": -1, "minsplit": 0, "minbucket": 1, "sample_kind": "Rounding"}
    yield Case("adaboost/simulated/weightless-side", "adaboost", _weightless_side(), deep | {"iter": 4}, 2**31 - 1)


def _with_outcome(name: str, column: str) -> dict[str, pd.DataFrame]:
    return _held_out(data(name).drop(columns=["time", "event"], errors="ignore").rename(columns={column: "y"}))


def _large_values() -> dict[str, pd.DataFrame]:
    """Six digits cannot tell these apart."""
    frame = _labelled("kyphosis")
    return _held_out(frame.assign(Start=1e6 + frame["Start"] / 10))


def _levels_by_position() -> dict[str, pd.DataFrame]:
    frames = _held_out(_labelled("Carseats"))
    good = frames["test"].query("ShelveLoc == 'Good'")
    return frames | {"test": good.assign(ShelveLoc=good["ShelveLoc"].cat.remove_unused_categories())}


def _trees() -> Iterator[Case]:
    def tree(name: str, inputs: dict[str, pd.DataFrame] | None = None, **arguments: Any) -> Case:
        return _case("tree", name, inputs, **arguments)

    for name in ("kyphosis", "Pima", "WHAS500", "Carseats", "iris"):
        yield tree(f"{name}/default")
        yield tree(f"{name}/pruned", prune="misclass")
    yield tree("biopsy/incomplete-rows", prune="deviance")
    yield tree("pbc/missing-values-passed", na_action="pass", prune="misclass")
    yield tree("Carseats/old-sampler", prune="misclass", folds=5, sample_kind="Rounding")
    yield tree("Carseats/three-classes", _with_outcome("Carseats", "ShelveLoc"), mindev=0.005, prune="deviance")
    yield tree("Carseats/levels-by-position", _levels_by_position())
    yield tree("simulated-ties/saturated", mincut=1, minsize=2, mindev=0)
    yield tree("simulated-ties/four-classes", _with_outcome("simulated-ties", "grade"), minsize=4, mindev=0)
    yield tree("simulated-levels/32-levels", _held_out(_labelled("simulated-levels")[["levels6", "levels32", "y"]]))
    yield tree("kyphosis/six-digit-cuts", _large_values())


def _tables() -> Iterator[Case]:
    def table(name: str, is_called: Any, **arguments: Any) -> Case:
        y = _labelled(name.partition("/")[0])["y"]
        predicted = pd.Categorical.from_codes(np.asarray(is_called, int), y.cat.categories)
        return _case("classification-table", name, {"scored": y.to_frame().assign(predicted=predicted)}, **arguments)

    yield table("Pima/glucose", data("Pima")["glu"] > 123, positive="Yes")
    yield table("biopsy/first-class-positive", data("biopsy")["V2"] > 3, positive="benign", confidence=0.99)
    yield table("WHAS500/no-death-predicted", np.zeros(500), positive="yes")


def cases() -> Iterator[Case]:
    yield from _boosted()
    yield from _trees()
    yield from _tables()
