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
    """The predicted curve of each row. Up to ten are named by their index, and more are shown with their mean."""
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
    """The `top` predictors, from a forest fitted with `importance` or from what `vimp` returned."""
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
    """The out-of-bag error by number of trees."""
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
