"""Plots of Python's outputs beside R's."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from parity import procedures
from parity.procedures.nodes import node_paths, show_node
from parity.verdict import Sides, Verdict
from parity.views.page import Plot
from parity.views.trees import draw_tree
from pyimpl.arrays import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANELS_ACROSS = 3
_MOST_PANELS = 6
_MOST_POINTS = 5000
_ANCESTORS_SHOWN = 2


def agreement_plots(verdicts: Sequence[Verdict]) -> list[Plot]:
    """One plot for each procedure, with its cases pooled."""
    by_procedure: dict[str, list[Sides]] = defaultdict(list)
    for sides in filter(None, (verdict.sides for verdict in verdicts)):
        by_procedure[sides.procedure].append(sides)
    plots = []
    for name, cases in by_procedure.items():
        if panels := _panels(name, cases):
            caption = f"{name}: Python against R. Equal values lie on the line, and the title gives the largest gap."
            height = 2.4 * -(-len(panels) // _PANELS_ACROSS)
            plots.append(Plot(caption, partial(_draw_panels, panels), (7.5, height)))
    return plots


def _panels(procedure: str, cases: Sequence[Sides]) -> dict[str, Array]:
    """R's values above the other side's. Outputs with one axis, and late in the list, are what a user reads."""
    panels: dict[str, Array] = {}
    last_first = procedures.BY_NAME[procedure].outputs[::-1]
    for output in sorted(last_first, key=lambda output: abs(len(output.axes) - 1)):
        name = output.name
        both = [(sides.r[name], sides.other[name]) for sides in cases if name in sides.r and name in sides.other]
        pairs = [[r.ravel(), other.ravel()] for r, other in both if r.shape == other.shape]
        if output.tolerance.relative and pairs and len(panels) < _MOST_PANELS:
            values = np.hstack(pairs)
            if (known := np.isfinite(values).all(axis=0)).any():
                panels[name] = values[:, known]
    return panels


def _draw_panels(panels: dict[str, Array], figure: "Figure") -> None:
    grid = figure.add_gridspec(-(-len(panels) // _PANELS_ACROSS), _PANELS_ACROSS)
    for place, (name, (r, other)) in enumerate(panels.items()):
        axes, gaps = figure.add_subplot(grid[place]), np.abs(other - r)
        shown = np.append(np.arange(0, len(r), -(-len(r) // _MOST_POINTS)), gaps.argmax())
        axes.axline((r[0], r[0]), slope=1, color="0.75", linewidth=0.8, zorder=0)
        axes.scatter(r[shown], other[shown], s=7, alpha=0.6, linewidths=0, rasterized=True)
        axes.set(xlabel="R", ylabel="Python", title=f"{name} ({gaps.max():.2g})")


def node_plots(verdict: Verdict) -> list[Plot]:
    """The first node that differs, in its place in each side's tree. None if the first difference is elsewhere."""
    divergence, sides = verdict.divergence, verdict.sides
    if not (divergence and sides and divergence.output == "nodes" and divergence.position):
        return []
    (index,) = divergence.position

    def draw(figure: "Figure") -> None:
        for axes, name, outputs in zip(
            figure.subplots(1, 2), ("R", verdict.subject), (sides.r, sides.other), strict=True
        ):
            draw_tree(axes, *_surroundings(outputs["nodes"], index))
            axes.set_title(name)

    return [Plot(f"The first node that differs: {divergence.where}. Rows that meet a rule go left.", draw, (9, 3.6))]


def _surroundings(nodes: Array, index: int) -> tuple[list[str], list[int], int]:
    """The labels and depths of a node, its children, its nearest ancestors and theirs; and its own place among them."""
    paths = node_paths(nodes, index)
    own = paths[index]
    parents = [own[:depth] for depth in range(max(1, len(own) - _ANCESTORS_SHOWN), len(own) + 1)]
    shown = [node for node, path in paths.items() if path == parents[0] or path[:-1] in parents]
    labels = [textwrap.fill(show_node(nodes[node]), 16, max_lines=4) for node in shown]
    return labels, [len(paths[node]) for node in shown], shown.index(index)
