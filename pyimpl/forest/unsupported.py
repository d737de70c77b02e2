"""The arguments of `rfsrc` that have no counterpart here, each with what to do instead."""

from collections.abc import Iterable

_OTHER_FAMILY = "it is for multivariate and unsupervised forests."
_NO_SUCH_OUTPUT = "that output is not computed. apply(X) and nodes_ hold what it is made from."
_NOT_NEEDED = "a fit always keeps its trees, and computes curves only when asked."

UNSUPPORTED = {
    "formula": "give the predictors as X and the outcome as y.",
    "data": "give the predictors as X and the outcome as y.",
    "ytry": _OTHER_FAMILY,
    "yvar_wt": _OTHER_FAMILY,
    "rfq": "it is for imbalanced forests. Choose your own threshold for predict_proba.",
    "cause": "it is for CompetingRiskForest.",
    "split_wt": "xvar_wt weights the draw of predictors, but nothing weights their statistics.",
    "perf_type": "only ClassificationForest has a choice of errors. pyimpl.metrics has others.",
    "proximity": _NO_SUCH_OUTPUT,
    "distance": _NO_SUCH_OUTPUT,
    "forest_wt": _NO_SUCH_OUTPUT,
    "case_depth": _NO_SUCH_OUTPUT,
    "var_used": _NO_SUCH_OUTPUT,
    "split_depth": "use minimal_depth().",
    "membership": "every fit has membership_ and inbag_.",
    "forest": _NOT_NEEDED,
    "save_memory": _NOT_NEEDED,
    "do_trace": "a fit prints nothing.",
}


UNCHECKED_IMPUTATION = (
    "Imputing outcomes, and nimpute above 1, have not been checked against releases before 3.4.1. Drop the rows that "
    "lack an outcome and leave out nimpute, or give a later version."
)


def refuse_unsupported(names: Iterable[str]) -> None:
    """Names may be spelt as in R."""
    for name in names:
        if name in ("version", "openmp"):
            raise ValueError(
                f"The argument {name} is not supported for this kind of forest: only RandomSurvivalForest and "
                "SurvivalTree have been checked against earlier releases."
            )
        if reason := UNSUPPORTED.get(name.replace(".", "_")):
            raise ValueError(f"rfsrc's argument {name} is not supported: {reason}")
