"""Plots of a survival forest. Each draws on `ax`, or on a new figure, and returns the axes."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyimpl.checks import whole_number
from pyimpl.forest.survival.base import SurvivalEstimator
from pyimpl.forest.survival.estimator import RandomSurvivalForest
from pyimpl.frames import as_pandas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NAMED_CURVES = 10
_MOST_CURVES = 5000


def plot_survival(model: SurvivalEstimator, X: Any, ax: "Axes | None" = None) -> "Axes":
    """Plot the predicted survival curve of each row.

    Up to ten curves are named by their row's index. More than ten are drawn in grey, with their mean.

    Parameters
    ----------
    model : RandomSurvivalForest or SurvivalTree
        A fitted model.
    X : data frame or array of shape (n_rows, n_predictors)
        The rows to predict, from 1 to 5,000 of them.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. The default is those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    X = as_pandas(X)
    if not 0 < len(X) <= _MOST_CURVES:
        raise ValueError(f"X has {len(X):,} rows, and a plot takes from 1 to {_MOST_CURVES:,}. Choose some.")
    curves = np.pad(model.predict_survival_function(X, return_array=True), ((0, 0), (1, 0)), constant_values=1)
    times, ax = np.append(0, model.unique_times_), _axes(ax)
    if len(X) <= _MOST_NAMED_CURVES:
        for name, curve in zip(X.index if isinstance(X, pd.DataFrame) else range(len(X)), curves, strict=True):
            ax.step(times, curve, where="post", label=f"row {_plain(name)}")
    else:
        ax.step(times, curves.T, where="post", color="grey", linewidth=0.5, alpha=max(0.05, len(X) ** -0.3))
        ax.step(times, pd.DataFrame(curves).dropna().mean(), where="post", linewidth=2, label="mean")
    ax.set(xlabel="Time", ylabel="Survival", xlim=(0, None), ylim=(0, 1.02))
    ax.legend(loc="lower left")
    return ax


def plot_importance(
    source: "RandomSurvivalForest | pd.Series[float]", ax: "Axes | None" = None, top: int = 20
) -> "Axes":
    """Plot the most important predictors as bars.

    Parameters
    ----------
    source : RandomSurvivalForest or pandas.Series
        A forest that was fitted with `importance`, or a Series by predictor such as `vimp` returns.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. The default is those of a new figure.
    top : int, default 20
        The most predictors to show.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    if isinstance(source, RandomSurvivalForest):
        if not hasattr(source, "feature_importances_"):
            raise ValueError("This forest has no importance. Fit it with importance=True, or plot forest.vimp().")
        source = pd.Series(source.feature_importances_, source.minimal_depth().depths.index)
    shown, ax = source.dropna().nlargest(whole_number("top", top, 1)).iloc[::-1], _axes(ax)
    ax.barh(range(len(shown)), shown, color=np.where(shown > 0, "C0", "C3").tolist())
    ax.set_yticks(range(len(shown)), [_plain(name) for name in shown.index])
    ax.axvline(0, color="black", linewidth=0.8)
    ax.set_xlabel("Importance: rise in out-of-bag error")
    return ax


def plot_error(forest: RandomSurvivalForest, ax: "Axes | None" = None, block_size: int | None = None) -> "Axes":
    """Plot the out-of-bag error against the number of trees.

    Parameters
    ----------
    forest : RandomSurvivalForest
        A fitted forest.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. The default is those of a new figure.
    block_size : int, optional
        The number of trees from one point to the next. The default is the forest's `block_size`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    errors, ax = forest.error_by_trees(block_size), _axes(ax)
    ax.plot(errors.index, errors, marker=".")
    ax.set(xlabel="Trees", ylabel="Out-of-bag error (1 - C)", xlim=(0, None))
    return ax


def _axes(ax: "Axes | None") -> "Axes":
    if ax is not None:
        return ax
    from matplotlib import pyplot  # slow to import, and it chooses a backend

    return pyplot.figure(layout="constrained").add_subplot()


def _plain(name: Any) -> str:
    """matplotlib would read text between dollar signs as a formula."""
    return str(name).replace("$", r"\$")
