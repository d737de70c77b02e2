"""A tree as indented rules."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pyimpl.arrays import Bools
from pyimpl.outcome import as_numbers

Node = dict[Any, Any]


def as_rules(nodes: pd.DataFrame, conditions: Callable[[Node], tuple[str, str]], summary: Callable[[Node], str]) -> str:
    """One line for each of the `nodes`, which are in preorder."""
    lines, waiting = [], ["all rows"]
    for node in nodes.to_dict("records"):
        lines.append(f"{'  ' * node['depth']}{waiting.pop()}: {summary(node)}")
        if node["variable"] is not None:
            waiting += reversed(conditions(node))
    return "\n".join(lines)


def is_among(numbers: Any, asked: Any) -> Bools:
    """For each of a tree's node `numbers`, whether a user has named it."""
    asked = np.ravel(as_numbers(asked, "nodes"))
    if len(absent := np.setdiff1d(asked, numbers)):
        raise ValueError(f"The tree has no node {absent[0]:g}. Take the numbers from nodes_['node'].")
    return np.isin(numbers, asked)


def leaf_summary(node: Node) -> str:
    return f"n = {node['size']}, {node['prediction']}{' (leaf)' if node['variable'] is None else ''}"


def number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def level_set(levels: tuple[Any, ...]) -> str:
    return "{" + ", ".join(map(str, levels)) + "}"
