"""Draws a tree."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from parity.views.page import RED

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LARGEST_FONT = 9.0
_LETTER_WIDTH = 0.62  # as a share of the font size
_SPACING = 3  # letters, for a box's padding and the gap to the next

Outline = list[tuple[float, float]]  # a subtree's left and right edges at each depth, in letters from its top node


def draw_tree(axes: "Axes", labels: Sequence[str], depths: Sequence[int], marked: int | None = None) -> None:
    """The nodes are in preorder, so a left child comes first. The `marked` one stands out."""
    children = _children(depths)
    x, outline = _lay_out(children, [max(map(len, label.split("\n"))) + _SPACING for label in labels])
    left, right = min(edges[0] for edges in outline), max(edges[1] for edges in outline)
    points = axes.figure.bbox.transformed(axes.figure.dpi_scale_trans.inverted()).width * 72 / len(axes.figure.axes)
    size = min(_LARGEST_FONT, points / (right - left) / _LETTER_WIDTH)
    for node, label in enumerate(labels):
        for child in children[node]:
            axes.plot([x[node], x[child]], [depths[node], depths[child]], color="0.6", linewidth=0.8)
        face, edge = ("#fdecec", RED) if node == marked else ("white" if children[node] else "#eef2f7", "0.6")
        box = {"boxstyle": "round", "facecolor": face, "edgecolor": edge}
        axes.text(x[node], depths[node], label, ha="center", va="center", fontsize=size, bbox=box, in_layout=False)
    axes.set(xlim=(left, right), ylim=(max(depths) + 0.5, depths[0] - 0.5))
    axes.set_axis_off()


def _children(depths: Sequence[int]) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in depths]
    last_at_depth: dict[int, int] = {}
    for node, depth in enumerate(depths):
        last_at_depth[depth] = node
        if node:
            children[last_at_depth[depth - 1]].append(node)
    return children


def _lay_out(children: list[list[int]], widths: list[int]) -> tuple[list[float], Outline]:
    """Each node's place across, with siblings' subtrees as close as their boxes allow; and the whole tree's outline."""
    x = [0.0] * len(widths)
    outlines: list[Outline] = [[(-width / 2, width / 2)] for width in widths]
    for node in reversed(range(len(widths))):
        if len(children[node]) == 2:
            first, second = children[node]
            x[second] = max(a[1] - b[0] for a, b in zip(outlines[first], outlines[second], strict=False)) / 2
            x[first] = -x[second]
        for depth in range(max((len(outlines[child]) for child in children[node]), default=0)):
            edges = [x[child] + edge for child in children[node] for row in outlines[child][depth:][:1] for edge in row]
            outlines[node].append((min(edges), max(edges)))
    for node, below in enumerate(children):
        for child in below:
            x[child] += x[node]
    return x, outlines[0]
