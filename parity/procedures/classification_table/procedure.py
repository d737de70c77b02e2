"""The classification table, against table and binom.test.

Data: `scored`, with columns y and predicted. Arguments: those of `classification_table`.
"""

from dataclasses import replace
from typing import Any

import pandas as pd

from parity.errors import InputError
from parity.ground.case import Case
from parity.ground.output import Output
from parity.ground.tolerances import EXACT, ROUNDING
from parity.procedures.base import Prepared, Procedure, Request, named
from parity.procedures.outcomes.classes import CLASSES, RATES
from pyimpl.metrics import classification_table


def _table(case: Case, r_defects: bool) -> dict[str, Any]:
    table = classification_table(case.data["scored"]["y"], case.data["scored"]["predicted"], **case.arguments)
    rates = [getattr(table, name) for name in RATES]
    return {
        "counts": table.counts,
        "rates": [[rate.value, rate.low, rate.high] for rate in rates],
        "kappa": table.kappa,
    }


def _prepare(request: Request) -> Prepared:
    """Both columns become text, with the outcome's levels."""
    prepared = request.scored("predicted", is_label=True)
    y, predicted = (prepared.data["scored"][name].cat.rename_categories(str) for name in ("y", "predicted"))
    if strays := set(map(str, predicted)) - set(y.cat.categories):
        raise InputError(f"The predicted class {min(strays)!r} is not among the outcome's: {list(y.cat.categories)}.")
    scored = pd.DataFrame({"y": y, "predicted": predicted.cat.set_categories(y.cat.categories)})
    arguments = request.arguments | {"positive": y.cat.categories[-1]}
    return replace(prepared, data=prepared.data | {"scored": scored}, arguments=arguments)


CELL = named("predicted negative", "predicted positive"), named("truly negative", "truly positive")
RATE = named(*RATES), named("estimate", "lower limit", "upper limit")

PROCEDURES = (
    Procedure(
        "classification-table",
        ("classification_table/classification_table.R",),
        "classification_table",
        (),
        _table,
        (Output("counts", EXACT, CELL), Output("rates", ROUNDING, RATE), Output("kappa", ROUNDING)),
        telling=("counts", "rates"),
        outcome=CLASSES,
        prepare=_prepare,
        settings=("confidence",),
    ),
)
