"""Reads those arguments of a forest that take several forms."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyimpl.checks import one_of, whole_number
from pyimpl.forest.batches import Plan
from pyimpl.forest.family import Family
from pyimpl.forest.permutation import KINDS
from pyimpl.forest.preparing import Cohort
from pyimpl.forest.releases import UnsupportedReleaseError
from pyimpl.forest.sampling import Sampling
from pyimpl.forest.unsupported import UNCHECKED_IMPUTATION
from pyimpl.outcome import as_numbers


def kind_of_importance(importance: Any, if_true: str = "anti") -> str:
    """Empty if none is wanted."""
    one_of("importance", importance, (None, False, True, "none", *KINDS))
    return "" if not importance or importance == "none" else importance if importance in KINDS else if_true


def by_column(weights: Any, cohort: Cohort) -> Any:
    """Weights that have names are matched by them."""
    if not isinstance(weights, Mapping | pd.Series) or isinstance(weights.keys(), pd.RangeIndex):
        return weights
    if odd := set(weights.keys()) ^ set(cohort.predictors.names):
        raise ValueError(f"The names in xvar_wt must be those of the columns of X, but differ in {list(odd)}.")
    return [weights[name] for name in cohort.predictors.names]


def given_sampling(samp: ArrayLike, cohort: Cohort, largest: int) -> Sampling:
    """As in R, the columns of `samp` decide the number of trees, and its rows are the complete ones."""
    counts, n = as_numbers(samp, "samp"), cohort.n_rows
    if counts.ndim != 2 or len(counts) != n or not counts.size:
        raise ValueError(f"samp needs a row for each of the {n} complete rows and a column for each tree.")
    sizes = counts.sum(axis=0)
    if not np.all((counts >= 0) & (counts == np.floor(counts))) or not np.all((sizes == sizes[0]) & (sizes > 0)):
        raise ValueError("samp must hold whole counts of 0 or more, with the same positive total in every column.")
    return Sampling(
        counts.shape[1], whole_number("The total of samp", sizes[0], 1, largest), given=counts.T.astype(np.int64)
    )


def refuse_other_rules(plan: Plan[Family], cohort: Cohort, version: str) -> None:
    """Those of an earlier release that are too rare to follow, or have not been checked."""
    rules, weights = plan.rules, (plan.sampling.weights, plan.variable_weights)
    if rules.has_other_fractional_weights and any(len(each.items) and not each.n_copies for each in weights):
        raise UnsupportedReleaseError(
            f"randomForestSRC {version} draws by fractional case_wt or xvar_wt in a way that is not supported. "
            "Weights that are whole numbers work in every release, and fractions from 3.2.1 on."
        )
    if rules.has_other_random_splits and plan.random_splits:
        raise UnsupportedReleaseError(
            f"splitrule='random' is not supported for randomForestSRC {version}, only from 2.12.0 on."
        )
    if rules.has_unchecked_imputation and cohort.has_missing and (plan.nimpute > 1 or np.isnan(cohort.outcome).any()):
        raise UnsupportedReleaseError(UNCHECKED_IMPUTATION)
