"""Tables of nodes in preorder, with the columns tree, variable (empty for a leaf), cut, levels and size."""

import math
from typing import Any

import numpy as np
import pandas as pd

from parity.case import Outputs
from pyimpl.arrays import Array
from pyimpl.rules import number


def as_text(nodes: pd.DataFrame) -> pd.DataFrame:
    """pyimpl's table with names and sets of levels as R's side writes them."""

    def text(value: Any) -> str:
        return "" if value is None else ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)

    columns = nodes.columns.intersection(["variable", "left", "levels", "right_levels"])
    return nodes.assign(**{name: pd.Series(list(map(text, nodes[name])), nodes.index, object) for name in columns})


def locate_node(index: int, outputs: Outputs) -> str:
    nodes = outputs["nodes"]
    tree = nodes["tree"][index]
    root = int(np.searchsorted(nodes["tree"], tree))
    paths = ["root"]
    for earlier in nodes[root:index]:
        path = paths.pop()
        if earlier["variable"]:
            paths += [f"{path}.right", f"{path}.left"]
    return f"tree {tree}, node {index - root + 1} ({paths[-1]})"


def show_node(row: Any) -> str:
    """What goes left."""
    node = dict(zip(row.dtype.names, row.tolist(), strict=True))
    if not node["variable"]:
        rule = f"leaf {node.get('leaf', '')}".strip()
    elif math.isnan(node["cut"]):
        rule = f"{node['variable']} in {{{node['levels']}}}"
    else:
        rule = f"{node['variable']} {node.get('left', '<=')} {number(node['cut'])}"
    return f"{rule}, {node['size']} rows" if "size" in node else f"{node['role']} {rule}"


def node_margin(index: int, r: Outputs, other: Outputs) -> float:
    """How much better one side's split is than the other's, as a share of the best in that tree. A leaf gains 0."""
    if r["nodes"]["size"][index] != other["nodes"]["size"][index]:
        return math.inf
    return _gap(index, r["nodes"]["tree"], r["node_improve"], other["node_improve"])


def split_margin(index: int, r: Outputs, other: Outputs) -> float:
    """The same for rpart's competitors and surrogates."""
    return _gap(index, r["splits"]["tree"], r["split_improve"], other["split_improve"])


def _gap(index: int, tree: Array, theirs: Array, ours: Array) -> float:
    theirs, ours = np.nan_to_num(theirs), np.nan_to_num(ours)
    scale = max(theirs[tree == tree[index]].max(), ours[index])
    return float(abs(ours[index] - theirs[index]) / scale) if scale else math.inf
