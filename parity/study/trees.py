"""A study's pruned tree, as a table and as a plot."""

import textwrap

import numpy as np
import pandas as pd

from parity.procedures.nodes import node_paths, show_node
from parity.views.page import Plot
from parity.views.trees import draw_tree
from pyimpl.arrays import Array

_MOST_LEAVES = 12


def tree_table(nodes: Array) -> pd.DataFrame:
    depths = [len(path) - 1 for path in node_paths(nodes, 0).values()]
    return pd.DataFrame({"depth": depths, "is_leaf": nodes["variable"] == "", "node": list(map(show_node, nodes))})


def tree_plot(table: pd.DataFrame, caption: str) -> Plot:
    """As many levels as fit across the page."""
    depth, is_leaf = table["depth"].to_numpy(), table["is_leaf"].to_numpy()
    widths = [np.count_nonzero((depth == last) | is_leaf & (depth < last)) for last in range(depth.max() + 1)]
    last = int(np.flatnonzero(np.array(widths) <= _MOST_LEAVES)[-1])
    shown = table[depth <= last]
    labels = [textwrap.fill(node, 14, max_lines=5) for node in shown["node"]]
    caption += " Rows that meet a rule go left." + " Deeper nodes are in pruned_tree.csv." * (len(shown) < len(table))
    return Plot(
        caption, lambda figure: draw_tree(figure.subplots(), labels, list(shown["depth"])), (9, 1.2 + 0.8 * last)
    )
