"""Python's outputs beside R's."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from parity.ground.verdict import Interval, Sides, Verdict
from parity.procedures.registry import BY_NAME
from parity.views.page import BLUE, PAGE_INCHES, RED, Plot, Table
from parity.views.terminal import deciding_first, name_of
from pyimpl.arrays import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANELS_ACROSS = 4
_MOST_POINTS = 5000
_MOST_MARGINS = 5
_BY_NODE = ("node_", "leaf_", "split_")


def agreement_plots(verdicts: Sequence[Verdict]) -> list[Plot]:
    """One plot for each procedure, with its cases pooled."""
    by_procedure: dict[str, list[Sides]] = defaultdict(list)
    for sides in filter(None, (verdict.sides for verdict in verdicts)):
        by_procedure[sides.procedure].append(sides)
    # Once the trees differ, the rows of these outputs no longer stand for the same nodes.
    unpaired = _BY_NODE if any(each.divergence and each.divergence.output == "nodes" for each in verdicts) else ()
    plots = []
    for name, cases in by_procedure.items():
        if panels := _panels(name, cases, unpaired):
            pooled = f", {len(cases)} cases together" if len(cases) > 1 else ""
            caption = f"Python against R for {name}{pooled}. Equal values lie on the line."
            plots.append(Plot(caption, partial(_draw_panels, panels), (PAGE_INCHES, 2.7)))
    return plots


def _panels(procedure: str, cases: Sequence[Sides], unpaired: tuple[str, ...]) -> dict[str, Array]:
    """R's values above the other side's. Outputs with one axis, and late in the list, are what a user reads."""
    panels: dict[str, Array] = {}
    last_first = BY_NAME[procedure].outputs[::-1]
    for output in sorted(last_first, key=lambda output: len(output.axes) or np.inf):
        name = output.name
        both = [(sides.r[name], sides.other[name]) for sides in cases if name in sides.r and name in sides.other]
        pairs = [[r.ravel(), other.ravel()] for r, other in both if r.shape == other.shape]
        if pairs and len(panels) < _PANELS_ACROSS and not (output.tolerance.is_exact or name.startswith(unpaired)):
            values = np.hstack(pairs)
            if (known := np.isfinite(values).all(axis=0)).any():
                panels[name] = values[:, known]
    return panels


def _draw_panels(panels: dict[str, Array], figure: "Figure") -> None:
    grid = figure.add_gridspec(1, _PANELS_ACROSS)
    for place, (name, (r, other)) in enumerate(panels.items()):
        axes, gaps = figure.add_subplot(grid[place]), np.abs(other - r)
        shown = np.append(np.arange(0, len(r), -(-len(r) // _MOST_POINTS)), gaps.argmax())
        axes.axline((r[0], r[0]), slope=1, color="0.75", linewidth=0.8, zorder=0)
        axes.scatter(r[shown], other[shown], s=9 if len(r) > 30 else 25, color=BLUE, linewidths=0, rasterized=True)
        limits = min(axes.get_xlim() + axes.get_ylim()), max(axes.get_xlim() + axes.get_ylim())
        axes.set(xlabel="R", ylabel="Python", xlim=limits, ylim=limits)
        axes.set_title(f"{name}\nlargest gap {gaps.max():.2g}", fontsize="medium")
        axes.locator_params(nbins=4)


def figure_tables(verdicts: Sequence[Verdict]) -> list[Table]:
    """The outputs that are single figures, if there is just one case to show."""
    if len(verdicts) != 1 or not (sides := verdicts[0].sides):
        return []
    rows = [
        (name, r.item(), sides.other[name].item())
        for name, r in sides.r.items()
        if name in sides.other and r.ndim == sides.other[name].ndim == 0
    ]
    return [Table(pd.DataFrame(rows, columns=["Figure", "R", "Python"], dtype=object), digits=10)] if rows else []


def interval_plots(verdict: Verdict) -> list[Plot]:
    caption = (
        f"The gap between {verdict.subject} and R with its interval, as a multiple of the margin. "
        "A measure is equivalent when the whole interval lies in the shaded band. An arrow marks one off the scale."
    )
    inches = (PAGE_INCHES, 0.7 + 0.2 * len(verdict.intervals))
    return [Plot(caption, partial(_draw_intervals, verdict.intervals), inches)] if verdict.intervals else []


def _draw_intervals(intervals: Sequence[Interval], figure: "Figure") -> None:
    axes, ordered = figure.add_subplot(), deciding_first(intervals)
    axes.axvspan(-1, 1, color="#e3f1e6")
    axes.axvline(0, color="0.6", linewidth=0.8)
    for place, each in enumerate(ordered):
        ends = np.clip(np.array([each.low, each.high]) / each.margin, -_MOST_MARGINS, _MOST_MARGINS)
        marker = "|" if np.abs(ends).min() < _MOST_MARGINS else "<>"[int(ends[0] > 0)]
        axes.plot(ends, [place, place], marker=marker, color=BLUE if each.status.agrees else RED, linewidth=2)
    axes.set_yticks(range(len(ordered)), [name_of(each).removeprefix("the ") for each in ordered], fontsize="small")
    axes.secondary_yaxis("right").set_yticks(range(len(ordered)), [each.status for each in ordered], fontsize="small")
    axes.set(ylim=(len(ordered) - 0.4, -0.6), xlabel="Gap / margin")
