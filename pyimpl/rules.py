"""A tree as indented rules."""

from collections.abc import Callable
from typing import Any

import pandas as pd

Node = dict[Any, Any]


def as_rules(nodes: pd.DataFrame, conditions: Callable[[Node], tuple[str, str]], summary: Callable[[Node], str]) -> str:
    """One line for each of the `nodes`, which are in preorder."""
    lines, waiting = [], ["all rows"]
    for node in nodes.to_dict("records"):
        lines.append(f"{'  ' * node['depth']}{waiting.pop()}: {summary(node)}")
        if node["variable"] is not None:
            waiting += reversed(conditions(node))
    return "\n".join(lines)


def leaf_summary(node: Node) -> str:
    return f"n = {node['size']}, {node['prediction']}{' (leaf)' if node['variable'] is None else ''}"


def number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def level_set(levels: tuple[Any, ...]) -> str:
    return "{" + ", ".join(map(str, levels)) + "}"
