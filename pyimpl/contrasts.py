"""The columns that stand for a predictor in a linear model, under R's default contrasts.

Rules: docs/internals/coxph.md, "Columns".
"""

import numpy as np

from pyimpl.arrays import Floats
from pyimpl.checks import require_memory
from pyimpl.predictors import Predictor

_BYTES_PER_CELL = 32  # the design matrix and its working copies
_MOST_ORDERED_LEVELS = 95  # as in R


def column_names(predictor: Predictor) -> list[str]:
    if predictor.levels is None:
        return [str(predictor.name)]
    if not predictor.ordered:
        return [f"{predictor.name}{level}" for level in predictor.levels[1:]]
    degrees = range(1, len(predictor.levels))
    return [f"{predictor.name}{'.' + 'LQC'[degree - 1] if degree < 4 else f'^{degree}'}" for degree in degrees]


def columns_of(predictor: Predictor, values: Floats) -> Floats:
    """Columns x rows, from the values as `Predictor.read` gives them. A missing value is missing in each column."""
    if np.isinf(values).any():
        raise ValueError(f"Covariate {predictor.name!r} holds an infinite value. Replace or drop it.")
    if predictor.levels is None:
        return values[np.newaxis]
    n_levels = len(predictor.levels)
    what = f"A Cox model of the {n_levels:,} levels of {predictor.name!r}"
    size = _BYTES_PER_CELL * n_levels * max(len(values), n_levels)
    require_memory(size, len(values), what, "Drop it, or merge levels.")
    if predictor.ordered and n_levels > _MOST_ORDERED_LEVELS:
        raise ValueError(
            f"The ordered factor {predictor.name!r} has {n_levels} levels, and the limit is {_MOST_ORDERED_LEVELS}. "
            "Make it a number, or an unordered factor."
        )
    by_level = (_polynomials(n_levels) if predictor.ordered else np.eye(n_levels))[1:]
    with_missing = np.column_stack([by_level, np.full(len(by_level), np.nan)])
    return with_missing[:, np.where(np.isnan(values), n_levels, values).astype(np.intp)]


def _polynomials(n_levels: int) -> Floats:
    """Orthonormal over equally spaced levels, by degree, and each with a positive leading term."""
    position, basis = np.arange(n_levels) - (n_levels - 1) / 2, np.full((n_levels, n_levels), n_levels**-0.5)
    for degree in range(1, n_levels):
        raised, lower = position * basis[degree - 1], basis[:degree]
        for _ in range(2):  # the second pass removes the rounding of the first
            raised -= lower @ raised @ lower
        basis[degree] = raised / np.linalg.norm(raised)
    return basis
