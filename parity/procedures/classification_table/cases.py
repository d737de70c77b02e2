"""Cases for classification tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Case
from parity.procedures.case_inputs import data, labelled, labelled_case


def cases() -> Iterator[Case]:
    def table(name: str, is_called: Any, **arguments: Any) -> Case:
        y = labelled(name.partition("/")[0])["y"]
        predicted = pd.Categorical.from_codes(np.asarray(is_called, int), y.cat.categories)
        return labelled_case(
            "classification-table", name, {"scored": y.to_frame().assign(predicted=predicted)}, **arguments
        )

    yield table("Pima/glucose", data("Pima")["glu"] > 123, positive="Yes")
    yield table("biopsy/first-class-positive", data("biopsy")["V2"] > 3, positive="benign", confidence=0.99)
    yield table("WHAS500/no-death-predicted", np.zeros(500), positive="yes")
