"""Plots of a forest. Each draws on `ax`, or on a new figure, and returns the axes."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyimpl.checks import whole_number
from pyimpl.forest.analyses.families import fit_of
from pyimpl.frames import as_pandas
from pyimpl.metrics.calibration import Calibration

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from pyimpl.forest.analyses.effects import PartialEffect
    from pyimpl.forest.estimator import BaseForest

_MOST_NAMED_CURVES = 10
_MOST_CURVES = 5000
_MOST_PANELS, _PANELS_IN_A_ROW = 36, 4
_ERRORS = {"surv": "1 - C", "surv-CR": "1 - C", "regr": "mean squared", "misclass": "misclassified", "brier": "Brier"}


def plot_survival(model: Any, X: Any, ax: "Axes | None" = None, target: int | None = None) -> "Axes":
    """Plot the predicted survival curve of each row or, for competing risks, its incidence of one cause.

    Up to ten curves are named by their row's index. More than ten are drawn in grey, with their mean.

    Parameters
    ----------
    model : RandomSurvivalForest, SurvivalTree or CompetingRiskForest
        A fitted model.
    X : data frame or array of shape (n_rows, n_predictors)
        The rows to predict, from 1 to 5,000 of them.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. The default is those of a new figure.
    target : int, optional
        The code of the cause. The default is the first.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    X = as_pandas(X)
    if not 0 < len(X) <= _MOST_CURVES:
        raise ValueError(f"X has {len(X):,} rows, and a plot takes from 1 to {_MOST_CURVES:,}. Choose some.")
    column = 0 if target is None else fit_of(model).position_of(target)
    if is_survival := hasattr(model, "predict_survival_function"):
        curves, label = model.predict_survival_function(X, return_array=True), "Survival"
    elif hasattr(model, "predict_cumulative_incidence"):
        curves = model.predict_cumulative_incidence(X)[..., column]
        label = f"Cumulative incidence of cause {model.causes_[column]}"
    else:
        raise ValueError(f"A {type(model).__name__} predicts no curves over time. See plot_partial instead.")
    curves = np.pad(curves, ((0, 0), (1, 0)), constant_values=int(is_survival))
    times, ax = np.append(0, model.unique_times_), _axes(ax)
    if len(X) <= _MOST_NAMED_CURVES:
        for name, curve in zip(X.index if isinstance(X, pd.DataFrame) else range(len(X)), curves, strict=True):
            ax.step(times, curve, where="post", label=f"row {_plain(name)}")
    else:
        ax.step(times, curves.T, where="post", color="grey", linewidth=0.5, alpha=max(0.05, len(X) ** -0.3))
        ax.step(times, pd.DataFrame(curves).dropna().mean(), where="post", linewidth=2, label="mean")
    ax.set(xlabel="Time", ylabel=label, xlim=(0, None), ylim=(0, 1.02))
    ax.legend(loc="lower left" if is_survival else "upper left")
    return ax


def plot_importance(source: Any, ax: "Axes | None" = None, top: int = 20) -> "Axes":
    """Plot the most important predictors as bars.

    With causes or classes, a predictor has a bar for each column of its importance, and is ranked by the first.

    Parameters
    ----------
    source : forest, pandas.Series or pandas.DataFrame
        A forest that was fitted with `importance`, or values by predictor such as `vimp` returns.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. The default is those of a new figure.
    top : int, default 20
        The most predictors to show.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    if not isinstance(source, pd.Series | pd.DataFrame):
        if not hasattr(source, "feature_importances_"):
            raise ValueError("This forest has no importance. Fit it with importance=True, or plot forest.vimp().")
        source = source._importances
    table = pd.DataFrame(source).reset_index(drop=True)
    order = table.iloc[:, 0].dropna().nlargest(whole_number("top", top, 1)).index[::-1]
    shown, ax, k = pd.DataFrame(source).iloc[order], _axes(ax), table.shape[1]
    for j, (name, values) in enumerate(shown.items()):
        colour = f"C{j}" if k > 1 else np.where(values > 0, "C0", "C3").tolist()
        ax.barh(np.arange(len(shown)) + ((k - 1) / 2 - j) * 0.8 / k, values, 0.8 / k, color=colour, label=_plain(name))
    if k > 1:
        ax.legend(loc="lower right")
    ax.set_yticks(range(len(shown)), [_plain(name) for name in shown.index])
    ax.axvline(0, color="black", linewidth=0.8)
    ax.set_xlabel("Importance: rise in out-of-bag error")
    return ax


def plot_error(forest: "BaseForest[Any]", ax: "Axes | None" = None, block_size: int | None = None) -> "Axes":
    """Plot the out-of-bag error against the number of trees, with a line for each cause or class.

    Parameters
    ----------
    forest : forest
        A fitted forest of any family.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. The default is those of a new figure.
    block_size : int, optional
        The number of trees from one point to the next. The default is the forest's `block_size`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    errors, ax = pd.DataFrame(forest.error_by_trees(block_size)), _axes(ax)
    for name, values in errors.items():
        ax.plot(errors.index, values, marker=".", label=_plain(name))
    if errors.shape[1] > 1:
        ax.legend()
    kind = _ERRORS[getattr(forest, "perf_type", fit_of(forest).NAME)]
    ax.set(xlabel="Trees", ylabel=f"Out-of-bag error ({kind})", xlim=(0, None))
    return ax


def plot_partial(forest: "BaseForest[Any]", xvar: Any, ax: "Axes | None" = None, **options: Any) -> "Axes":
    """Plot the partial dependence on one predictor, as R's `plot.variable(partial=TRUE)` does.

    A number gets a line, with two standard errors on either side and a tick for each training value. A factor, or a
    number with few values, gets a box for each value.

    Parameters
    ----------
    forest : forest
        A fitted forest of any family.
    xvar : str
        The predictor's name.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. The default is those of a new figure.
    **options
        Those of the forest's `partial_effects`, such as `type`, `time` and `target`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    return _draw_effect(xvar, forest.partial_effects([xvar], **options)[xvar], _axes(ax))


def plot_partials(forest: "BaseForest[Any]", xvar_names: Sequence[Any] | None = None, **options: Any) -> "Figure":
    """Draw `plot_partial` for several predictors, each in a panel of a new figure.

    Parameters
    ----------
    forest : forest
        A fitted forest of any family. If it has importance, the most important predictors come first.
    xvar_names : sequence, optional
        The predictors, at most 36 of them. The default is all.
    **options
        Those of the forest's `partial_effects`. `nvar` keeps only the first few predictors.

    Returns
    -------
    matplotlib.figure.Figure
        The figure.
    """
    n, nvar = len(forest._forest.variables_named(xvar_names)), options.get("nvar")
    if (n := n if nvar is None else min(n, whole_number("nvar", nvar, 1))) > _MOST_PANELS:
        raise ValueError(f"A figure takes at most {_MOST_PANELS} predictors, not {n:,}. Name some, or give nvar.")
    effects = forest.partial_effects(xvar_names, **options)
    n_rows, n_columns = math.ceil(n / _PANELS_IN_A_ROW), min(n, _PANELS_IN_A_ROW)
    figure = _figure(figsize=(3.5 * n_columns, 3.2 * n_rows))
    for number, (name, effect) in enumerate(effects.items(), 1):
        _draw_effect(name, effect, figure.add_subplot(n_rows, n_columns, number))
    return figure


def plot_calibration(groups: Calibration | Mapping[str, Calibration], ax: "Axes | None" = None) -> "Axes":
    """Plot each group's observed probability against its predicted one. A calibrated model lies on the diagonal.

    Parameters
    ----------
    groups : Calibration or mapping of str to Calibration
        What `pyimpl.metrics.calibration` returned, for one model or for several by name. All must be for the same time
        and on the same scale.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. The default is those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.
    """
    models = groups if isinstance(groups, Mapping) else {"": groups}
    if not all(isinstance(each, Calibration) for each in models.values()):
        raise ValueError("groups must be what pyimpl.metrics.calibration returns, or a dictionary of such results.")
    if len(kinds := {(each.scale, each.time) for each in models.values()}) != 1:
        raise ValueError("Give one or more models, all calibrated at the same time and on the same scale.")
    (scale, time), ax = kinds.pop(), _axes(ax)
    ax.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
    lines = [ax.plot(each.predicted, each.observed, marker="o", clip_on=False)[0] for each in models.values()]
    ax.set(xlabel=f"Predicted {scale} at time {time:g}", ylabel=f"Observed {scale}", xlim=(0, 1), ylim=(0, 1))
    if isinstance(groups, Mapping):
        ax.legend(lines, map(_plain, models), loc="upper left")
    return ax


def _draw_effect(name: Any, effect: "PartialEffect", ax: "Axes") -> "Axes":
    if effect.boxes is None:
        ax.plot(effect.values, effect.mean, "k--", marker="o", markersize=4, mfc="C3", mec="C3")
        ax.plot(effect.values, (effect.mean + np.outer([-2, 2], effect.standard_error)).T, ":", color="C3")
        ticks = np.unique(effect.observed)
        ax.plot(ticks, np.full(len(ticks), 0.015), "k|", alpha=0.5, transform=ax.get_xaxis_transform())
    else:
        labels = [_plain(f"{each:.4g}" if isinstance(each, float) else each) for each in effect.values.tolist()]
        boxes = [each[~np.isnan(each)] for each in effect.boxes.T]
        style: Any = {"notch": True, "showfliers": False, "patch_artist": True, "boxprops": {"facecolor": "bisque"}}
        ax.boxplot(boxes, tick_labels=labels, **style)
    ax.set(xlabel=_plain(name), ylabel=_plain(effect.label))
    return ax


def _axes(ax: "Axes | None") -> "Axes":
    return _figure().add_subplot() if ax is None else ax


def _figure(**settings: Any) -> "Figure":
    from matplotlib import pyplot  # slow to import, and it chooses a backend

    return pyplot.figure(layout="constrained", **settings)


def _plain(name: Any) -> str:
    """matplotlib would read text between dollar signs as a formula."""
    return str(name).replace("$", r"\$")
