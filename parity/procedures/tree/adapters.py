"""tree's arguments in the terms of scikit-learn."""

from collections.abc import Mapping
from typing import Any

from scipy.stats import entropy

from parity.procedures.adapter import Adapter, Shape, Translation
from pyimpl import ClassificationTree


def tree_sizes(r: Mapping[str, Any]) -> Translation:
    """As R settles them when the two conflict."""
    controls = ClassificationTree(r["mincut"], r["minsize"])._controls()
    return {"mincut": {"min_samples_leaf": controls.mincut}, "minsize": {"min_samples_split": controls.minsize}}


def _tree(r: Mapping[str, Any], shape: Shape) -> Translation:
    # Deviance is entropy times a constant, and mindev a share of the root's.
    at_root = float(entropy(shape.train["y"].value_counts(), base=2))
    by_deviance = {"criterion": "entropy", "min_impurity_decrease": max(0, r["mindev"]) * at_root}
    by_gini = {"criterion": "gini", "min_impurity_decrease": 0.0}  # with which R ignores mindev
    return tree_sizes(r) | dict.fromkeys(("mindev", "split"), by_gini if r["split"] == "gini" else by_deviance)


ADAPTERS = (Adapter("tree", "sklearn-tree", "sklearn.tree:DecisionTreeClassifier", _tree),)
