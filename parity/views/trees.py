"""Draws a tree."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_tree(axes: "Axes", labels: Sequence[str], depths: Sequence[int], marked: int | None = None) -> None:
    """The nodes are in preorder, so a left child comes first. The `marked` one stands out."""
    children: list[list[int]] = [[] for _ in labels]
    last_at_depth: dict[int, int] = {}
    for node, depth in enumerate(depths):
        last_at_depth[depth] = node
        if node:
            children[last_at_depth[depth - 1]].append(node)
    leaves = [node for node, below in enumerate(children) if not below]
    x = {leaf: float(place) for place, leaf in enumerate(leaves)}
    size = max(4.0, min(8.0, 70 / len(leaves)))
    for node in reversed(range(len(labels))):
        if children[node]:
            x[node] = (x[children[node][0]] + x[children[node][-1]]) / 2
        for child in children[node]:
            axes.plot([x[node], x[child]], [depths[node], depths[child]], color="0.6", linewidth=0.8)
        face, edge = ("#fdecec", "#a41414") if node == marked else ("white" if children[node] else "#eef2f7", "0.6")
        box = {"boxstyle": "round", "facecolor": face, "edgecolor": edge}
        axes.text(x[node], depths[node], labels[node], ha="center", va="center", fontsize=size, bbox=box)
    axes.set(xlim=(-0.6, len(leaves) - 0.4), ylim=(max(depths) + 0.5, depths[0] - 0.5))
    axes.set_axis_off()
