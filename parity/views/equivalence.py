"""Plots of a statistical verdict."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from parity.options.compare import CLASSIFYING
from parity.verdict import Interval, Sides, Verdict
from parity.views.page import Plot, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_INTERVALS = "Each bar is an interval for the candidate less R. It is equivalent if all lie within the shaded margins."
_ROWS = (
    "Held-out rows in order of R's prediction. Each point is the candidate's mean over seeds less R's. "
    "The band is R's own spread from seed to seed, one standard deviation each way."
)


def statistical_sections(verdict: Verdict) -> list[Section]:
    if not (verdict.intervals and verdict.sides):
        return []
    plots = [
        Plot(_INTERVALS, partial(_draw_intervals, verdict.intervals), (7.5, 0.75 * len(verdict.intervals))),
        Plot(_ROWS, partial(_draw_rows, verdict.sides)),
    ]
    return [Section("The gaps from R", plots)]


def _draw_intervals(intervals: Sequence[Interval], figure: "Figure") -> None:
    for axes, interval in zip(figure.subplots(len(intervals)), intervals, strict=True):
        colour = "#a41414" if interval.status.differs else "#17692f" if interval.status.agrees else "#8a5a00"
        reach = 1.1 * max(2 * interval.margin, -interval.low, interval.high)
        axes.axvspan(-interval.margin, interval.margin, color="#e3ecf7")
        axes.axvline(0, color="0.6", linewidth=0.8)
        axes.plot([interval.low, interval.high], [0, 0], color=colour, linewidth=3, marker="|", markersize=10)
        axes.set(xlim=(-reach, reach), yticks=[])
        axes.set_ylabel(f"{interval.measure}\n{interval.status}", rotation=0, ha="right", va="center", color=colour)
        axes.spines["left"].set_visible(False)


def _draw_rows(sides: Sides, figure: "Figure") -> None:
    order = np.argsort(sides.r["row_mean"])
    r, spread, other = sides.r["row_mean"][order], sides.r["row_spread"][order], sides.other["row_mean"][order]
    what = "chance of the second class" if sides.procedure in CLASSIFYING else "survival at mid follow-up"
    axes = figure.add_subplot()
    axes.fill_between(r, -spread, spread, color="#e3ecf7")
    axes.axhline(0, color="0.6", linewidth=0.8)
    axes.scatter(r, other - r, s=9, alpha=0.7, linewidths=0, rasterized=True)
    axes.set(xlabel=f"R's {what}", ylabel="Candidate less R")
