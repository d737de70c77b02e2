"""The plot of observed against predicted probabilities."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from pyimpl.metrics.calibration import Calibration

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
    from pyimpl.plots import _axes, _plain  # which exports this function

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
