"""The single tree against a slow, obvious one, which is the only check of `min_events`: R lacks it."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parity import strategies
from parity.ground.frames import outcome_of, predictors_of
from pyimpl import SurvivalTree, survival_outcome


def logrank(y, left):
    at_risk = y["time"] >= np.unique(y["time"][y["event"]])[:, np.newaxis]
    dies = y["event"] & (y["time"] == np.unique(y["time"][y["event"]])[:, np.newaxis])
    n, d = at_risk.sum(axis=1), dies.sum(axis=1)
    share = (at_risk & left).sum(axis=1) / n
    u = ((dies & left).sum(axis=1) - share * d).sum()
    v = (share * (1 - share) * d * (n - d) / np.maximum(n - 1, 1)).sum()
    return abs(u) / math.sqrt(v) if v else 0.0


def best_splits(X, y, nodesize, min_events):
    """Every (predictor, cut) that ties for best. Of a predictor's tied cuts, only the lowest counts."""
    if len(y) < 2 * nodesize or not y["event"].any() or (y["event"].all() and y["time"].var() <= 1e-9):
        return {}
    scores = {}
    for name, column in X.items():
        for cut in np.unique(column)[:-1]:
            left = (column <= cut).to_numpy()
            if min(y["event"][left].sum(), y["event"][~left].sum()) >= min_events:
                scores[name, cut] = logrank(y, left)
    top = max(scores.values(), default=0)
    return {name: cut for (name, cut), score in reversed(scores.items()) if score >= top - 1e-9}


def assert_grown_by_the_rules(nodes, X, y, nodesize, min_events):
    """Follows the tree in preorder. Which of two tied predictors wins is a matter of the seed."""
    node, best = next(nodes), best_splits(X, y, nodesize, min_events)
    assert (node.size, node.events) == (len(y), y["event"].sum())
    assert bool(node.leaf) == (not best)
    if best:
        assert (node.variable, node.cut) in best.items()
        left = (X[node.variable] <= node.cut).to_numpy()
        for side in (left, ~left):
            assert_grown_by_the_rules(nodes, X[side], y[side], nodesize, min_events)


def check_tree(data, nodesize, min_events):
    X, y = predictors_of(data), outcome_of(data)
    tree = SurvivalTree(nodesize, min_events=min_events, random_state=1).fit(X, y)
    assert_grown_by_the_rules(tree.nodes_.itertuples(), X, y, nodesize, min_events)
    return tree


@given(
    st.integers(1, 40).flatmap(lambda n: strategies.cohorts(n, kinds=("binary", "few values", "continuous"))),
    st.integers(1, 4),
    st.integers(0, 3),
)
def test_every_split_is_the_best_admissible_one(data, nodesize, min_events):
    check_tree(data, nodesize, min_events)


@pytest.mark.parametrize("min_events", [0, 1, 12])
@pytest.mark.parametrize("times", ["tied, from 0", "continuous"])
def test_many_cuts_are_shortlisted_without_losing_the_best(times, min_events):
    rng = np.random.default_rng(min_events)
    data = pd.DataFrame({"time": strategies.TIMES[times](rng, 250), "event": rng.random(250) < 0.4})
    tree = check_tree(data.assign(a=rng.normal(size=250), b=rng.integers(0, 120, 250)), 10, min_events)
    assert tree.n_leaves_ > 3


def test_one_death_per_leaf_changes_the_saturated_tree(gbsg2):
    def fewest_deaths(min_events):
        return SurvivalTree(min_events=min_events, random_state=1).fit(*gbsg2).nodes_["events"].min()

    assert (fewest_deaths(0), fewest_deaths(1)) == (0, 1)


def test_prints_as_rules():
    # Leaf 1 has hazards 1/2, 3/2, 3/2 at times 1, 2, 5; leaf 2 has 0, 0, 1/2.
    y = survival_outcome([1, 2, 5, 6], [1, 1, 1, 0])
    numeric = SurvivalTree(nodesize=2, random_state=1).fit(pd.DataFrame({"age": [70.5, 70.5, 80, 80]}), y)
    assert str(numeric) == (
        "all rows: n = 4, events = 3\n"
        "  age <= 70.5: n = 2, events = 2, mortality = 3.5 (leaf 1)\n"
        "  age > 70.5: n = 2, events = 1, mortality = 0.5 (leaf 2)"
    )
    X = pd.DataFrame({"arm": pd.Categorical(["b", "b", "a", "a"], ["c", "b", "a"])})
    tree = SurvivalTree(nodesize=2, random_state=1).fit(X, y)
    assert [line.split(":")[0] for line in tree.rules().splitlines()[1:]] == ["  arm in {b}", "  arm not in {b}"]
    assert tree.apply(X).tolist() == [1, 1, 2, 2]
    assert str(SurvivalTree(nodesize=2)) == "SurvivalTree(nodesize=2)"
