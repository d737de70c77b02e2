"""The regression tree. Figures that are written out come from R's tree 1.0-45."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from parity import datasets
from pyimpl import DataWarning, RegressionTree, survival_outcome

R_SCRIPT = Path(__file__).with_name("regression_tree.R")


@pytest.fixture
def carseats():
    data = datasets.load("Carseats")
    return data.drop(columns="Sales"), data["Sales"]


def test_carseats_is_rs(carseats):
    tree = RegressionTree(random_state=1).fit(*carseats)
    top = tree.nodes_[:3]
    assert top["deviance"].tolist() == [3182.27469774999918, 1859.55959492063494, 568.61745462962926]
    assert top["estimate"].tolist() == [7.4963249999999997, 6.7629841269841258, 8.1893518518518551]
    assert (tree.n_leaves_, tree.pruned(5).n_leaves_) == (17, 5)
    assert tree.cross_validate().dev[[0, 8, 16]].tolist() == [1797.0533848491409, 1856.8570021906201, 3197.371162662143]
    assert str(tree.pruned(2)).splitlines()[:2] == [
        "all rows: n = 400, mean 7.49632",
        "  ShelveLoc in {Bad, Medium}: n = 315, mean 6.76298 (leaf)",
    ]


def test_pruning_takes_the_size_with_the_least_deviance_and_its_tolerance_is_not_scaled(carseats):
    X, y = carseats
    tree = RegressionTree(prune="deviance", random_state=1).fit(X, y)
    assert (tree.cv_.size.tolist(), tree.cv_.dev[0], tree.n_leaves_) == (list(range(17, 0, -1)), 1797.0533848491409, 17)
    assert RegressionTree().fit(X, y / 1000).prune_sequence().size.tolist() == [17, 1]


def simulated(n, missing=0.0):
    rng = np.random.default_rng(n)
    x, level = rng.normal(size=n), rng.integers(0, 8, n)
    X = pd.DataFrame(
        {
            "x": x,
            "mirrored": -x,
            "rounded": np.round(x + rng.normal(size=n), 1),
            "flag": pd.Categorical(x > 0),
            "level": pd.Categorical(level, ordered=True),
            "after_ordered": pd.Categorical(rng.permutation(8)[level]),
        }
    )
    y = np.abs(x) + X["rounded"] / 2 + level % 3 + rng.normal(size=n)
    return X.mask(rng.random(X.shape) < missing).assign(y=y)


@pytest.mark.filterwarnings("ignore::pyimpl.DataWarning")
@pytest.mark.parametrize(
    ("data", "mindev"),
    [
        pytest.param(simulated(300).eval("y = y // 2 / 10"), 0, id="tied outcomes"),
        pytest.param(simulated(400).eval("y = y + 1e7"), 0.005, id="rounding chooses the cuts"),
        pytest.param(simulated(400, missing=0.1), 0.002, id="missing values"),
        pytest.param(simulated(9000), 0.001, id="long"),
        pytest.param(simulated(9000, missing=0.05).eval("y = y + 1e5"), 0.001, id="long, offset and incomplete"),
    ],
)
def test_the_tree_is_rs_to_the_bit(r_session, data, mindev):
    train, test = data[50:], data[:50]
    expected = r_session.call("regression_tree", {"train": train, "test": test, "mindev": mindev}, [R_SCRIPT])
    tree = RegressionTree(mindev=mindev, folds=3, na_action="pass", r_defects=True, random_state=1)
    nodes = tree.fit(train.drop(columns="y"), train["y"]).nodes_.fillna({"variable": "<leaf>"})
    for name in ("node", "variable", "size", "deviance", "estimate"):
        assert nodes[name].tolist() == list(expected[name])
    assert_array_equal(tree.predict(test), expected["predicted"])
    assert_array_equal(tree.prune_sequence(X=test, y=test["y"]).dev, expected["new_dev"])
    assert_array_equal(tree.cross_validate().dev, expected["cv_dev"])


def test_rounding_splits_a_constant_outcome_as_in_r():
    nodes = RegressionTree().fit(np.arange(1, 41)[:, np.newaxis], np.full(40, 0.1)).nodes_
    assert nodes["cut"].dropna().tolist() == [8.5, 15.5, 22.5, 28.5]


def test_after_dividing_zero_by_zero_r_forgets_the_earlier_predictors():
    """With `odd` last, R leaves the root split but without children."""
    y, odd = np.repeat([0, 1], 10), np.tile([0.5, np.nextafter(0.5, 1)], 10)
    X = pd.DataFrame({"best": y, "odd": odd, "worse": np.repeat([0, 1], [8, 12])})
    assert RegressionTree().fit(X, y).nodes_["variable"][0] == "worse"
    assert RegressionTree().fit(X[["best", "odd"]], y).nodes_["variable"][0] == "best"


def test_a_six_digit_cut_is_kept_only_while_it_separates_the_rows():
    X, y = (1e6 + np.arange(1, 21) / 10)[:, np.newaxis], np.arange(20) >= 10
    assert [RegressionTree(r_defects=each).fit(X, y).predict(X).sum() for each in (False, True)] == [10, 20]


def test_an_outcome_whose_digits_r_loses_is_named(carseats):
    X, y = carseats
    with pytest.warns(DataWarning, match="Subtract the mean"):
        RegressionTree().fit(X, y + 1e9)


@pytest.mark.parametrize("convert", [pd.Series, pl.Series, pa.array, lambda y: pd.array(y, "Int64"), list])
def test_rows_without_an_outcome_are_dropped(convert):
    X, y = pl.DataFrame({"x": range(1, 31)}), [None] * 3 + [0] * 7 + [1] * 20
    with pytest.warns(DataWarning, match="Dropped 3 of 30"):
        tree = RegressionTree().fit(X, convert(y))
    assert (tree.nodes_["size"].tolist(), tree.nodes_["cut"][0], tree.n_dropped_) == ([27, 7, 20], 10.5, 3)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda y: pd.Categorical(y > 8), "a classifier"),
        (lambda y: y.astype(str), "a classifier"),
        (lambda y: y.replace(y[2], np.inf), "inf at position 2"),
        (lambda y: y * 1e160, "Rescale"),
        (lambda y: y * np.nan, "No row is left"),
        (lambda y: y[1:], "399 values"),
        (lambda y: np.column_stack([y, y]), "1d array"),
        (lambda y: survival_outcome(y, y > 8), "must hold numbers"),
    ],
)
def test_a_bad_outcome_is_named(carseats, spoil, message):
    X, y = carseats
    with pytest.raises(ValueError, match=message):
        RegressionTree().fit(X, spoil(y))


def test_only_deviance_prunes_and_new_rows_need_an_outcome(carseats):
    X, y = carseats
    with pytest.raises(ValueError, match="None, 'deviance'"):
        RegressionTree(prune="misclass").fit(X, y)
    with pytest.raises(ValueError, match="none may be missing"):
        RegressionTree().fit(X, y).prune_sequence(X=X, y=y.mask(y > 10))
