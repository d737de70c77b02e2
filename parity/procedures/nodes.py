"""Tables of nodes in preorder, with the columns tree, variable (empty for a leaf), cut, levels and size."""

import math
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Outputs
from parity.ground.output import Output
from parity.ground.tolerances import EXACT
from pyimpl.arrays import Array
from pyimpl.rules import number


def _text(value: Any) -> str:
    return "" if value is None else ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)


def text_of(column: "pd.Series[Any]") -> Array:
    """Names, or sets of levels, as R's side writes them."""
    return np.array(list(map(_text, column.tolist())), str)


def as_text(nodes: pd.DataFrame) -> pd.DataFrame:
    columns = [name for name in ("variable", "left", "levels", "right_levels") if name in nodes]
    return nodes.assign(**{name: pd.Series(text_of(nodes[name]), nodes.index, object) for name in columns})


def node_paths(nodes: Array, index: int) -> dict[int, tuple[str, ...]]:
    """The way to each node of the tree that holds node `index`."""
    tree = nodes["tree"][index]
    paths: dict[int, tuple[str, ...]] = {}
    waiting: list[tuple[str, ...]] = [("root",)]
    for node in np.flatnonzero(nodes["tree"] == tree).tolist():
        path = paths[node] = waiting.pop() if waiting else ("stray",)  # a candidate's table may not be a tree
        if nodes["variable"][node]:
            waiting += [(*path, "right"), (*path, "left")]
    return paths


def locate_node(index: int, outputs: Outputs) -> str:
    paths = node_paths(outputs["nodes"], index)
    return f"tree {outputs['nodes']['tree'][index]}, node {index - min(paths) + 1} ({'.'.join(paths[index])})"


def locate_split(index: int, outputs: Outputs) -> str:
    return "tree {}, node {}, {}".format(*outputs["splits"][index].tolist()[:3])


def show_node(row: Any) -> str:
    """What goes left."""
    node = dict(zip(row.dtype.names, row.tolist(), strict=True))
    if not node["variable"]:
        rule = f"leaf {node.get('leaf', '')}".strip()
    elif math.isnan(node["cut"]):
        rule = f"{node['variable']} in {{{node['levels']}}}"
    else:
        rule = f"{node['variable']} {node.get('left', '<=')} {number(node['cut'])}"
    return f"{rule}, {node['size']:.0f} row{'s' * (node['size'] != 1)}" if "size" in node else f"{node['role']} {rule}"


def show_both_ways(row: Any) -> str:
    """rpart and tree also list the levels that go right, and two nodes may differ in those alone."""
    return f"{show_node(row)}; right: {{{row['right_levels']}}}" if row["right_levels"] else show_node(row)


def node_margin(index: int, r: Outputs, other: Outputs) -> float:
    """How much better one side's split is than the other's, as a share of the best in that tree. A leaf gains 0."""
    if r["nodes"]["size"][index] != other["nodes"]["size"][index]:
        return math.inf
    return _gap(index, r["nodes"]["tree"], r.get("node_improve"), other.get("node_improve"))


def split_margin(index: int, r: Outputs, other: Outputs) -> float:
    """The same for rpart's competitors and surrogates."""
    return _gap(index, r["splits"]["tree"], r.get("split_improve"), other.get("split_improve"))


def _gap(index: int, tree: Array, theirs: Array | None, ours: Array | None) -> float:
    if theirs is None or ours is None:  # a candidate need not give its gains
        return math.inf
    theirs, ours = np.nan_to_num(theirs), np.nan_to_num(ours)
    scale = max(theirs[tree == tree[index]].max(), ours[index])
    return float(abs(ours[index] - theirs[index]) / scale) if scale else math.inf


RULE = ["variable", "left", "cut", "levels", "right_levels"]
TWO_WAY_NODES = Output("nodes", EXACT, (locate_node,), show=show_both_ways, margin=node_margin)
