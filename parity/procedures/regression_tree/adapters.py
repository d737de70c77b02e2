"""A regression tree's arguments in the terms of scikit-learn."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from parity.procedures.adapter import Adapter, Shape, Translation
from parity.procedures.tree.adapters import tree_sizes


def _tree(r: Mapping[str, Any], shape: Shape) -> Translation:
    at_root = float(np.nanvar(shape.train["y"]))  # mindev is a share of it
    return tree_sizes(r) | {"mindev": {"min_impurity_decrease": max(0, r["mindev"]) * at_root}}


ADAPTERS = (Adapter("regression-tree", "sklearn-regression-tree", "sklearn.tree:DecisionTreeRegressor", _tree),)
