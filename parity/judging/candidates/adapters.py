"""The estimators and functions of other libraries that are known by a short name."""

from parity.procedures.adapter import Adapter
from parity.procedures.usage import modules_named

_ADAPTERS: list[Adapter] = [adapter for module in modules_named("adapters") for adapter in module.ADAPTERS]
_BY_CLASS = {(each.path.partition(".")[0], each.path.rpartition(":")[2]): each for each in _ADAPTERS}

SHORT_NAMES = {adapter.short_name: adapter.path for adapter in _ADAPTERS} | {
    "sksurv-concordance": "sksurv.metrics:concordance_index_censored",
    "sksurv-ipcw": "sksurv.metrics:concordance_index_ipcw",
    "sksurv-brier": "sksurv.metrics:brier_score",
    "sksurv-ibs": "sksurv.metrics:integrated_brier_score",
    "sksurv-auc": "sksurv.metrics:cumulative_dynamic_auc",
    "sksurv-curve": "sksurv.nonparametric:kaplan_meier_estimator",
    "sksurv-logrank": "sksurv.compare:compare_survival",
}
CONVENTIONS = {SHORT_NAMES["sksurv-ipcw"]: "uno"}


def adapter_for(kind: type) -> tuple[Adapter, type] | None:
    """The adapter of a class or of one that it derives from, and that class."""
    for parent in kind.__mro__:
        if adapter := _BY_CLASS.get((parent.__module__.partition(".")[0], parent.__name__)):
            return adapter, parent
    return None
