"""tree's arguments in the terms of scikit-learn."""

from collections.abc import Mapping
from typing import Any

from scipy.stats import entropy

from parity.procedures.adapter import Adapter, Shape, Translation
from pyimpl import ClassificationTree


def _tree(r: Mapping[str, Any], shape: Shape) -> Translation:
    controls = ClassificationTree(r["mincut"], r["minsize"], r["mindev"])._controls()
    # Deviance is entropy times a constant, and mindev a share of the root's.
    at_root = float(entropy(shape.train["y"].value_counts(), base=2))
    return {
        "mincut": {"min_samples_leaf": controls.mincut},
        "minsize": {"min_samples_split": controls.minsize},
        "mindev": {"criterion": "entropy", "min_impurity_decrease": controls.mindev * at_root},
    }


ADAPTERS = (Adapter("tree", "sklearn-tree", "sklearn.tree:DecisionTreeClassifier", _tree),)
