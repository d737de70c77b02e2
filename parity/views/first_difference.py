"""The first place where a verdict's two sides part, drawn."""

import re
import textwrap
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from parity.ground.case import Outputs
from parity.ground.output import Axis
from parity.ground.verdict import Divergence, Sides, Verdict
from parity.procedures.base import TIME
from parity.procedures.nodes import node_paths, show_node
from parity.procedures.registry import BY_NAME
from parity.views.page import BLUE, PAGE_INCHES, RED, Block, Plot
from parity.views.trees import draw_tree
from pyimpl.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ANCESTORS_SHOWN = 2
_MOST_NAMED = 5


def first_difference(verdict: Verdict) -> list[Block]:
    """Nothing if the difference is in a single figure, in text or in an output's shape."""
    divergence, sides = verdict.divergence, verdict.sides
    if not (divergence and sides and divergence.position):
        return []
    if divergence.output == "nodes":
        return _node(divergence, sides, verdict.subject)
    is_numeric = all(side[divergence.output].dtype.kind in "iuf" for side in (sides.r, sides.other))
    if not is_numeric:
        return []
    caption = f"The first difference is in {divergence.output} at {divergence.where}, and is marked in red."
    return [Plot(caption, partial(_draw_values, divergence, sides, verdict.subject), (PAGE_INCHES, 2.8))]


def _node(divergence: Divergence, sides: Sides, subject: str) -> list[Block]:
    (index,) = divergence.position
    tables = sides.r["nodes"], sides.other["nodes"]
    trees = [_surroundings(nodes, index) for nodes in tables]
    top, bottom = min(depths[0] for _, depths, _ in trees), max(max(depths) for _, depths, _ in trees)

    def draw(figure: "Figure") -> None:
        for axes, name, tree in zip(figure.subplots(1, 2), ("R", subject), trees, strict=True):
            draw_tree(axes, *tree)
            axes.set_ylim(bottom + 0.5, top - 0.5)
            axes.set_title(name, fontweight="bold")

    caption = (
        f"The first node that differs, in red: {divergence.where}. "
        "Rows that meet a rule go left. Only the nodes near it are drawn."
    )
    plot = Plot(caption, draw, (PAGE_INCHES, 0.5 + 0.95 * (bottom - top + 1)))
    return [plot, *_levels_apart(tables[0][index], tables[1][index], subject)]


def _surroundings(nodes: Array, index: int) -> tuple[list[str], list[int], int]:
    """The labels and depths of a node, its children, its nearest ancestors and theirs; and its own place among them."""
    paths = node_paths(nodes, index)
    own = paths[index]
    parents = [own[:depth] for depth in range(max(1, len(own) - _ANCESTORS_SHOWN), len(own) + 1)]
    near = [node for node, path in paths.items() if path == parents[0] or path[:-1] in parents]
    shown = near if own[0] == "root" else [index]  # a candidate's table may not be a tree
    return [_label(nodes[node]) for node in shown], [len(paths[node]) for node in shown], shown.index(index)


def _label(node: Any) -> str:
    rule, _, size = show_node(node).rpartition(", ")
    return f"{textwrap.fill(rule, 22, max_lines=3, placeholder=' …')}\n{size}"


def _levels_apart(r: Any, other: Any, subject: str) -> list[str]:
    """Two long sets of levels look alike in a box."""
    if not (r["levels"] and other["levels"] and r["variable"] == other["variable"]):
        return []
    ours, theirs = r["levels"].split(", "), other["levels"].split(", ")
    return [
        f"Only {name} sends left: {', '.join(alone)}."
        for name, own, rest in (("R", ours, theirs), (subject, theirs, ours))
        if (alone := [level for level in own if level not in rest])
    ]


def _draw_values(divergence: Divergence, sides: Sides, subject: str, figure: "Figure") -> None:
    """Along the output's last axis, with the gap by itself since it is often too small to see."""
    name, (*row, first) = divergence.output, divergence.position
    lines = [side[name][tuple(row)].astype(float) for side in (sides.r, sides.other)]
    r, other = (line[: min(map(len, lines))] for line in lines)
    (output,) = (each for each in BY_NAME[sides.procedure].outputs if each.name == name)
    axis = output.axes[-1]
    x = sides.r["times"][: len(r)] if axis is TIME else np.arange(len(r)) + 1
    values, gaps = figure.subplots(1, 2)
    values.plot(x, r, "o", markersize=5, markerfacecolor="none", color="0.45", label="R", rasterized=True)
    values.plot(x, other, ".", markersize=4, color=BLUE, label=subject, rasterized=True)
    figure.legend(loc="outside upper left", ncols=2, frameon=False)
    with np.errstate(invalid="ignore"):
        gaps.plot(x, other - r, ".", markersize=4, color=BLUE, rasterized=True)
    gaps.axhline(0, color="0.75", linewidth=0.8, zorder=0)
    for axes, label in ((values, name), (gaps, f"{subject} - R")):
        axes.axvline(x[first], color=RED, linewidth=0.8, zorder=0)
        axes.set_ylabel(label)
        _name_positions(axes, axis, sides.r, len(r))


def _name_positions(axes: "Axes", axis: Axis, r: Outputs, count: int) -> None:
    if count <= _MOST_NAMED:
        places = r["times"][:count] if axis is TIME else np.arange(count) + 1
        axes.set_xticks(places, [textwrap.fill(axis(index, r), 12, max_lines=2) for index in range(count)])
    else:
        counted = re.fullmatch(r"([a-z ]+) [-+.e\d]+", axis(0, r))  # such as "row 1"
        axes.set_xlabel(counted[1] if counted else "position")
        axes.locator_params("x", integer=axis is not TIME)
