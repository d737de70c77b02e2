"""Cases for rpart's trees."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Case
from parity.procedures.case_inputs import data, labelled, labelled_case, split
from parity.procedures.regression_tree.cases import measured


def _case(kind: str, name: str, frame: pd.DataFrame, by_row: dict[str, Any] | None = None, **arguments: Any) -> Case:
    """`by_row` gives a cycle of values for each argument that has one for every row."""
    train, test = split(frame, len(frame) // 12)
    cycles: dict[str, Any] = {
        name: np.resize(np.array(cycle, float), len(train)) for name, cycle in (by_row or {}).items()
    }
    return labelled_case(f"rpart-{kind}", name, {"train": train, "test": test} | cycles, **arguments)


def cases() -> Iterator[Case]:
    yield _case("survival", "GBSG2/default", data("GBSG2"))
    yield _case("survival", "pbc/weights-and-surrogates", data("pbc"), {"weights": [1, 0.3, 2, 0]}, shrink=2, cp=0.02)
    yield _case("survival", "veteran/sqrt-error", data("veteran"), {"offset": [0, 0.5]}, error="sqrt", shrink=1)
    yield _case("regression", "Carseats/default", measured("Carseats"))
    yield _case("regression", "pbc/rows-left-in-nodes", measured("pbc"), usesurrogate=0)
    yield _case("regression", "Pima/costs", measured("Pima"), cost=[1, 2, 1, 3, 1, 1, 4], sample_kind="Rounding")
    yield _case("regression", "Pima/lone-root", measured("Pima"), cp=0.5)
    counts = data("GBSG2").rename(columns={"pnodes": "y", "time": "days", "event": "died"}).astype({"y": float})
    yield _case("regression", "GBSG2/poisson", counts, method="poisson", cp=0.02)
    yield _case("classification", "iris/default", labelled("iris"))
    yield _case("classification", "kyphosis/losses", labelled("kyphosis"), loss=[[0, 1], [4, 0]], prior=[0.75, 0.25])
    yield _case("classification", "kyphosis/light-weights", labelled("kyphosis"), {"weights": [1 / 128]})
    yield _case("classification", "biopsy/folds-from-0", labelled("biopsy"), {"xval": range(5)}, split="information")
    cells = data("veteran").rename(columns={"celltype": "y", "time": "days", "event": "died"})
    cells = cells.assign(y=pd.Categorical(cells["y"].astype(str)), karno=pd.Categorical(cells["karno"].astype(str)))
    yield _case("classification", "veteran/subsets-of-levels", cells, split="information")
    for kind, frame, wanted in (
        ("survival", data("veteran"), "new_mortality"),
        ("regression", measured("Pima"), "new_prediction"),
        ("classification", labelled("Pima"), "new_label"),
    ):
        name = "veteran/on-request" if kind == "survival" else "Pima/on-request"
        yield replace(_case(kind, name, frame), wanted=(wanted, "leaves", "deviance"))
