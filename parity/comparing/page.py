"""A statistical verdict's gaps for each held-out row."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from parity.ground.verdict import Sides, Verdict
from parity.views.page import Plot, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROWS = (
    "Held-out rows in order of R's prediction, halfway along a curve or for the second class. "
    "Each point is the candidate's mean over seeds less R's. "
    "The band is R's own spread from seed to seed, one standard deviation each way."
)


def statistical_sections(verdict: Verdict) -> list[Section]:
    if not (verdict.intervals and verdict.sides):
        return []
    return [Section("Row by row", [Plot(_ROWS, partial(_draw_rows, verdict.sides))])]


def _draw_rows(sides: Sides, figure: "Figure") -> None:
    order = np.argsort(sides.r["row_mean"])
    r, spread, other = sides.r["row_mean"][order], sides.r["row_spread"][order], sides.other["row_mean"][order]
    axes = figure.add_subplot()
    axes.fill_between(r, -spread, spread, color="#e3ecf7")
    axes.axhline(0, color="0.6", linewidth=0.8)
    axes.scatter(r, other - r, s=9, alpha=0.7, linewidths=0, rasterized=True)
    axes.set(xlabel=f"R's {sides.r['shown']}", ylabel="Candidate less R")
