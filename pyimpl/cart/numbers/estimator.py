"""The regression tree."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from pyimpl.arrays import Array, Bools, Floats
from pyimpl.cart.estimator import BaseTree
from pyimpl.cart.numbers.criterion import NumberCriterion
from pyimpl.checks import DataWarning, warn_of_dropped_rows
from pyimpl.fitting import rows_to_keep
from pyimpl.predictors import Predictors
from pyimpl.regressor import read_numbers


class RegressionTree(RegressorMixin, BaseTree):  # type: ignore[misc]
    """The tree that `tree(y ~ ., data)` of R's tree package grows for a numeric `y`.

    A node's deviance is the sum of its rows' squared differences from their mean.

    Parameters
    ----------
    mincut : int, default=5
        The fewest rows in a child.
    minsize : int, default=10
        The fewest rows in a node that is split. If `mincut` is more than half of it, the one of the two that was left
        at its default gives way.
    mindev : float, default=0.01
        The least reduction in deviance that a split must bring, as a share of the root's deviance.
    prune : {"deviance"}, optional
        Cut the tree back to the smallest size that has the least deviance in `cv.tree`.
    folds : int, default=10
        The number of folds in cross-validation, which is `K` in `cv.tree`.
    na_action : {"omit", "pass"}, default="omit"
        "omit" drops rows with missing values, with a warning. With "pass", a row stays in the node whose split needs
        the value that it lacks. A row without an outcome is always dropped.
    r_defects : bool, default=False
        Predict as R does even where R is wrong: with cuts rounded to six digits, with levels matched by position,
        and with levels 27 to 32 never matched.
    random_state : int or RRandom, optional
        A number k means `set.seed(k)` just before the R call. Only the folds are random.

    Attributes
    ----------
    nodes_ : DataFrame
        R's `frame`, with one row for each node in preorder: `node` (R's number), `depth`, `variable` (None for a
        leaf), `cut`, `levels`, `right_levels`, `size`, `deviance` and `estimate` (the mean). Rows go left if they are
        below `cut` or among `levels`.
    n_leaves_ : int
        The number of leaves.
    cv_ : PruningSequence or None
        The cross-validation that chose the size, if `prune` was given.
    n_dropped_ : int
        The number of rows dropped for missing values.
    n_features_in_ : int
        The number of predictors.
    feature_names_in_ : ndarray of str
        The predictors' names, if `X` had names that are all text.
    """

    _METHODS = ("deviance",)

    def fit(self, X: Any, y: Any) -> Self:
        """Grow the tree, and prune it if `prune` is given.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_features)
            Finite numbers, and categorical columns of at most 32 levels.
        y : array-like of shape (n_rows,)
            Numbers from -1e100 to 1e100. True and False count as 1 and 0.

        Returns
        -------
        RegressionTree
            This estimator.
        """
        self._check_choices()
        predictors, kept, values, outcome = _read_sample(X, y, type(self).__name__, self.na_action == "omit")
        self._grow_and_prune(predictors, values, NumberCriterion(outcome))
        _warn_of_lost_digits(self._grown.grown.nodes[0], outcome)
        self._note_inputs(predictors, kept)
        return self

    def predict(self, X: Any) -> Floats:
        """Give the mean outcome of the node that each row reaches.

        Parameters
        ----------
        X : data frame or array of shape (n_rows, n_features)
            New rows, with the columns of the training data.

        Returns
        -------
        ndarray of shape (n_rows,)
            The predictions.
        """
        return np.asarray(self._tree.grown.nodes["estimate"][self.apply(X)])

    def _new_outcome(self, y: Any, n_rows: int) -> Array:
        outcome = read_numbers(y)
        if len(outcome) != n_rows or np.isnan(outcome).any():
            raise ValueError(f"y must give a number for each of the {n_rows} rows, and none may be missing.")
        return outcome

    def _predictions_as_text(self) -> list[str]:
        return [f"mean {mean:g}" for mean in self._tree.grown.nodes["estimate"]]


def _read_sample(X: Any, y: Any, owner: str, needs_every_value: bool) -> tuple[Predictors, Bools, Floats, Floats]:
    """The predictors, the rows kept, and those rows' values and outcomes."""
    (predictors, values), outcome = Predictors.learn(X, owner), read_numbers(y)
    kept = rows_to_keep(values, ~np.isnan(outcome), needs_every_value, keeps_empty_rows=True)
    if not kept.any():
        raise ValueError("No row is left once those with missing values are dropped. Fill the values in.")
    if not kept.all():
        warn_of_dropped_rows(kept)
        values, outcome = values[:, kept], outcome[kept]
    return predictors, kept, values, outcome


def _warn_of_lost_digits(root: np.void, outcome: Floats) -> None:
    """R does not centre its sums of squares. Warn once their usual error nears a thousandth of the deviance."""
    mean, deviance = float(root["estimate"]), float(root["deviance"])
    if 2.0**-53 * len(outcome) ** 1.5 * mean**2 > 1e-3 * deviance and outcome.min() < outcome.max():
        warnings.warn(
            f"y varies so little around its mean of {mean:g} that rounding may choose the splits, as it "
            "does in R. Subtract the mean from y first.",
            DataWarning,
            stacklevel=3,
        )
