"""Reads those arguments of a forest that take several forms."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyimpl.checks import one_of, whole_number
from pyimpl.forest.permutation import KINDS
from pyimpl.forest.preparing import Cohort
from pyimpl.forest.sampling import Sampling
from pyimpl.outcome import as_numbers


def kind_of_importance(importance: Any) -> str:
    """Empty if none is wanted."""
    one_of("importance", importance, (None, False, True, "none", *KINDS))
    return "" if not importance or importance == "none" else importance if importance in KINDS else "anti"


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
