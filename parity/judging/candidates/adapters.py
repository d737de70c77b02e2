"""The estimators and functions of other libraries that are known by a short name."""

from collections.abc import Iterator

from parity.procedures.adapter import Adapter
from parity.procedures.usage import modules_named

_ADAPTERS: list[Adapter] = [adapter for module in modules_named("adapters") for adapter in module.ADAPTERS]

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


def adapters_for(kind: type) -> Iterator[tuple[Adapter, type]]:
    """Those of a class or of one that it derives from, each with that class. The plainest name comes first."""
    for parent in kind.__mro__:
        for adapter in sorted(_ADAPTERS, key=lambda each: len(each.short_name)):
            package, name = adapter.path.partition(".")[0], adapter.path.rpartition(":")[2]
            if (package, name) == (parent.__module__.partition(".")[0], parent.__name__):
                yield adapter, parent


def adapter_for(kind: type, procedure: str = "") -> tuple[Adapter, type] | None:
    """The one for that procedure, or else the first. scikit-learn's trees stand for both tree and rpart."""
    return min(adapters_for(kind), key=lambda found: found[0].procedure != procedure, default=None)
