"""Cases for classification trees."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from parity.ground.case import Case
from parity.procedures.case_inputs import as_jobs_ask, data, held_out, labelled, labelled_case


def _with_outcome(name: str, column: str) -> dict[str, pd.DataFrame]:
    return held_out(data(name).drop(columns=["time", "event"], errors="ignore").rename(columns={column: "y"}))


def _large_values() -> dict[str, pd.DataFrame]:
    """Six digits cannot tell these apart."""
    frame = labelled("kyphosis")
    return held_out(frame.assign(Start=1e6 + frame["Start"] / 10))


def _levels_by_position() -> dict[str, pd.DataFrame]:
    frames = held_out(labelled("Carseats"))
    good = frames["test"].query("ShelveLoc == 'Good'")
    return frames | {"test": good.assign(ShelveLoc=good["ShelveLoc"].cat.remove_unused_categories())}


def cases() -> Iterator[Case]:
    def tree(name: str, inputs: dict[str, pd.DataFrame] | None = None, **arguments: Any) -> Case:
        return labelled_case("tree", name, inputs, **arguments)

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
    yield tree("simulated-levels/32-levels", held_out(labelled("simulated-levels")[["levels6", "levels32", "y"]]))
    yield tree("Pima/gini", split="gini", prune="misclass")
    yield tree("iris/gini", split="gini")
    yield tree("kyphosis/six-digit-cuts", _large_values())
    wanted = ("new_probability", "new_label", "leaves", "deviance", "df", "misclassified")
    yield as_jobs_ask("tree", "Pima", wanted, prune="misclass")
