"""What is read from a tree of R's tree package, and done with it, whatever its outcome."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Case
from parity.ground.output import Output, Scale
from parity.ground.tolerances import EXACT, ROUNDING
from parity.procedures.base import counted
from parity.procedures.model import AbsentError, Fitted, Readers, columns_of
from parity.procedures.nodes import RULE, text_of

_PARTS = ("size", "dev", "k")
_STEP = counted("subtree")


def tree_readers(fitted: Fitted, case: Case, nodes: Callable[[], pd.DataFrame], methods: tuple[str, ...]) -> Readers:
    """`methods` are the losses by which it can be pruned."""
    model, is_pruned = fitted.model, case.arguments.get("prune") is not None

    @cache
    def sequence(method: str) -> Any:
        if not is_pruned:
            return model.prune_sequence(method)
        if not fitted.refit:
            raise AbsentError
        return fitted.refit(prune=None).prune_sequence(method)

    readers: Readers = {
        f"{method}.{part}": partial(lambda method, part: getattr(sequence(method), part), method, part)
        for method in methods
        for part in _PARTS
    }
    readers |= {
        "nodes": lambda: _node_table(nodes()),
        "node_improve": lambda: _fall_in_deviance(columns_of(nodes(), "node"), columns_of(nodes(), "deviance")),
        "node_deviance": lambda: columns_of(nodes(), "deviance"),
    }
    return readers | ({"cv_dev": lambda: model.cv_.dev} if is_pruned else {})


def _node_table(nodes: pd.DataFrame) -> Any:
    """Not a data frame, which would take longer to make than a small tree does to grow."""
    columns = {name: text_of(nodes[name]) for name in ("variable", "levels", "right_levels")}
    columns |= {"cut": nodes["cut"].to_numpy(np.float64, na_value=np.nan), "size": nodes["size"].to_numpy()}
    columns["left"] = np.where(columns["variable"] == "", "", np.where(np.isnan(columns["cut"]), "in", "<"))
    columns["tree"], names = np.ones(len(nodes), np.int64), ["tree", *RULE, "size"]
    return np.rec.fromarrays([columns[name] for name in names], [(name, columns[name].dtype) for name in names])


def _fall_in_deviance(nodes: Any, deviances: Any) -> Any:
    of = dict(zip(nodes.tolist(), deviances.tolist(), strict=True))
    return np.array([of[node] - (of.get(2 * node, np.nan) + of.get(2 * node + 1, np.nan)) for node in nodes.tolist()])


def summary_readers(nodes: Callable[[], pd.DataFrame]) -> Readers:
    """What R's summary prints."""
    leaves = cache(lambda: nodes()["variable"].isna().to_numpy())
    return {
        "leaves": lambda: leaves().sum(),
        "deviance": lambda: nodes()["deviance"][leaves()].sum(),
        "df": lambda: nodes()["size"].iloc[0] - leaves().sum(),
    }


def pruning_outputs(methods: tuple[str, ...]) -> tuple[Output, ...]:
    sequences = (
        Output(f"{method}.{part}", EXACT if part == "size" else ROUNDING, (_STEP,), scale=Scale.FIXED)
        for method in methods
        for part in _PARTS
    )
    return (*sequences, Output("cv_dev", ROUNDING, (_STEP,), scale=Scale.NUMBER))


def _cross_validate(fitted: Fitted, method: str) -> dict[str, Any]:
    cv = fitted.earlier["cv"] = fitted.earlier.setdefault("whole", fitted.model).cross_validate(method)
    return {"sizes": cv.size, "losses": cv.dev}


def _prune(fitted: Fitted, method: str, best: int | None) -> dict[str, Any]:
    if not best:
        cv = fitted.earlier["cv"]
        best = int(cv.size[cv.dev == cv.dev.min()].min())
    fitted.model = fitted.earlier.setdefault("whole", fitted.model).pruned(best, method=method)
    return {}


SUMMARY = ("leaves", "deviance", "df")
# The fields of a model's record that are the same for every such tree.
OF_ANY_TREE: dict[str, Any] = {
    "is_random": lambda arguments: arguments["prune"] is not None,  # cross-validation draws its folds
    "takes_incomplete_rows": lambda arguments: arguments["na_action"] == "pass",
    "steps": {"cross_validate": _cross_validate, "prune": _prune},
}
