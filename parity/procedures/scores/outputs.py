"""The tables of `Scores` as outputs: for each figure, a matrix of models, or of pairs, by times."""

from collections.abc import Iterator
from typing import Any

from parity.ground.output import Axis, Output
from parity.ground.tolerances import COMPLEMENT, DIFFERENCE, EXACT, PSEUDO_VALUES, STANDARD_ERROR
from parity.procedures.base import TIME, counted
from pyimpl.metrics import Scores

_TABLES = ("auc", "brier", "ipa", "auc_contrasts", "brier_contrasts")
_SPREAD = ("standard_error", "low", "high")


def read_scores(scores: Scores) -> dict[str, Any]:
    found: dict[str, Any] = {"times": scores.times}
    for name in _TABLES:
        table, n_times = getattr(scores, name), len(scores.times)
        labels = table["model"].astype(str)
        if "reference" in table:
            labels = labels + " less " + table["reference"].astype(str)
        columns = {f"{name}_{each}": table[each] for each in (*_SPREAD, "p_value", "ibs") if each in table}
        for output, column in (columns | {name: table["value"], f"{name}_rows": labels}).items():
            values = column.to_numpy()
            found[output] = values.reshape(n_times, -1).T if "reference" in table else values.reshape(-1, n_times)
        found[f"{name}_rows"] = found[f"{name}_rows"][:, 0]
    return found


def _row_of(table: str) -> Axis:
    return lambda index, outputs: str(outputs[f"{table}_rows"][index])


def _outputs_of(table: str) -> Iterator[Output]:
    """A defect reaches the AUC's standard error, and if the times were not sorted, everything."""
    axes = _row_of(table), TIME
    yield Output(f"{table}_rows", EXACT, (counted("position"),), is_bookkeeping=True)
    for name in (table, *["brier_ibs"] * (table == "brier")):
        yield Output(name, DIFFERENCE, axes, has_defect=True)
    for name in (*_SPREAD, *["p_value"] * table.endswith("contrasts")):
        yield Output(f"{table}_{name}", STANDARD_ERROR, axes, has_defect=True)


TIMES = Output("times", EXACT, (counted("position"),), is_bookkeeping=True)
SCORE_OUTPUTS = (TIMES, *(output for table in _TABLES for output in _outputs_of(table)))
AUC_OUTPUTS = (
    TIMES,
    Output("auc", DIFFERENCE, (TIME,)),
    Output("auc_standard_error", STANDARD_ERROR, (TIME,), has_defect=True),
)
CALIBRATION_OUTPUTS = (
    Output("predicted", COMPLEMENT, (counted("group"),), has_defect=True),
    Output("observed", PSEUDO_VALUES, (counted("group"),), has_defect=True),
)
