"""The classification tree's own behaviour. Its agreement with R on many cases is tested in tests/parity."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from parity import datasets
from pyimpl import ClassificationTree, DataWarning, RRandom
from pyimpl.cart.cuts import as_r_reads
from pyimpl.metrics import classification_table

R_SCRIPT = Path(__file__).with_name("classifiers.R")


def carseats():
    data = datasets.load("Carseats")
    return data.drop(columns="Sales"), np.where(data["Sales"] > 8, "Yes", "No")


def test_kyphosis_is_rs(kyphosis):
    tree = ClassificationTree(random_state=1).fit(*kyphosis)
    assert tree.nodes_["node"].tolist() == [1, 2, 4, 8, 9, 5, 10, 20, 21, 11, 22, 23, 3, 6, 12, 13, 26, 27, 7]
    assert tree.nodes_["deviance"][0] == pytest.approx(83.234474689, abs=5e-10)
    size, dev, k = tree.prune_sequence()
    assert (size.tolist(), dev.tolist(), k.tolist()) == ([10, 6, 4, 1], [10, 10, 12, 17], [-np.inf, 0, 1, 5 / 3])
    assert tree.cross_validate().dev.tolist() == [21, 22, 24, 24]


def test_the_published_tree_on_all_of_carseats():
    X, y = carseats()
    tree = ClassificationTree().fit(X, y)
    leaves = tree.nodes_[tree.nodes_["variable"].isna()]
    assert (tree.n_leaves_, round(leaves["deviance"].sum(), 1), tree.prune_sequence().dev[0]) == (27, 170.7, 36)


@pytest.mark.parametrize(
    ("sample_kind", "whole", "errors", "pruned"),
    [
        ("Rounding", [[86, 27], [30, 57]], [55, 55, 53, 52, 50, 56, 69, 65, 80], [[94, 24], [22, 60]]),
        ("Rejection", [[104, 33], [13, 50]], [74, 76, 81, 81, 75, 77, 78, 85, 81], [[97, 25], [20, 58]]),
    ],
)
def test_published_runs_of_the_carseats_lab_on_one_stream(sample_kind, whole, errors, pruned):
    X, y = carseats()
    stream = RRandom(2, sample_kind)
    train = stream.sample(400, 200) - 1
    test = np.setdiff1d(range(400), train)
    tree = ClassificationTree(random_state=stream).fit(X.iloc[train], y[train])
    assert classification_table(y[test], tree.predict(X.iloc[test])).counts.tolist() == whole
    stream.set_seed(3)
    assert tree.cross_validate().dev.tolist() == errors
    assert classification_table(y[test], tree.pruned(9).predict(X.iloc[test])).counts.tolist() == pruned


@pytest.mark.parametrize("method", ["misclass", "deviance"])
def test_pruning_by_size_by_cost_and_on_new_rows_is_rs(r_session, method):
    X, y = carseats()
    data = X.assign(y=pd.Categorical(y))
    expected = r_session.call("pruning", {"train": data[:300], "test": data[300:], "method": method}, [R_SCRIPT])
    tree = ClassificationTree(mindev=0.003).fit(X[:300], y[:300])

    def leaves(**choice):
        nodes = tree.pruned(**choice, method=method).nodes_
        return nodes["node"][nodes["variable"].isna()].tolist()

    assert_allclose(tree.prune_sequence(method, X[300:], y[300:]).dev, expected["dev"], rtol=1e-12)
    assert [leaves(best=best) for best in range(2, 10)] == [each.tolist() for each in expected["best"]]
    assert leaves(k=2.5) == expected["k"].tolist()


def test_gini_on_kyphosis_is_rs_and_its_folds_split_by_deviance(kyphosis):
    tree = ClassificationTree(mindev=0.5, split="gini", random_state=1).fit(*kyphosis)
    assert tree.nodes_["node"].tolist() == [1, 2, 4, 5, 10, 11, 3, 6, 12, 13, 26, 27, 54, 55, 7]
    assert tree.nodes_["cut"].dropna().tolist() == [8.5, 4.5, 5.5, 14.5, 55, 101, 135]
    size, dev, _ = tree.cross_validate()
    assert (size.tolist(), dev.tolist()) == ([8, 6, 3, 2, 1], [21, 22, 23, 21, 19])


def test_gini_misjudges_a_numbers_first_cut_as_r_does():
    X, y = pd.DataFrame({"x": np.repeat([0, 1], 10)}), np.repeat(["a", "b"], 10)
    assert [ClassificationTree(split="gini").fit(each, y).n_leaves_ for each in (X, X.astype("category"))] == [1, 2]


def test_gini_scores_every_cut_rightly_below_the_depth_at_which_r_stops():
    """R's first cut always wins among six even classes, and splits off 5 rows. Then five cuts separate the classes."""
    X, y = np.arange(6000)[:, np.newaxis], np.arange(6000) // 1000
    tree = ClassificationTree(split="gini").fit(X, y)
    assert tree.nodes_["cut"].dropna()[:30].tolist() == [5 * depth + 4.5 for depth in range(30)]
    assert (tree.n_leaves_, tree.score(X, y)) == (36, 1)


def test_a_passed_row_without_any_predictor_stays_in_the_root():
    X, y = np.append(np.arange(20), [np.nan] * 2)[:, np.newaxis], np.arange(22) >= 10
    assert ClassificationTree(na_action="pass").fit(X, y).nodes_["size"].tolist() == [22, 10, 10]


def test_a_cut_whose_two_values_overflow_when_added_lies_between_them():
    X, y = pd.DataFrame({"x": np.repeat([1e308, 1.7e308], 10)}), np.arange(20) >= 10
    assert ClassificationTree().fit(X, y).nodes_["cut"][0] == 1.35e308


def test_a_tie_goes_to_the_smaller_tree_and_a_lone_root_still_predicts():
    """No leaf has a majority of events, so every size makes the same errors."""
    X, y = np.repeat([0, 1], 100)[:, np.newaxis], np.arange(200) >= 180
    assert ClassificationTree().fit(X, y).n_leaves_ == 2
    tree = ClassificationTree(prune="misclass", random_state=1).fit(X, y)
    assert (tree.cv_.size.tolist(), tree.cv_.dev.tolist(), tree.n_leaves_) == ([2, 1], [20, 20], 1)
    assert tree.predict_proba([[1]]).tolist() == [[0.9, 0.1]]
    assert ClassificationTree(prune="misclass", random_state=1).fit(X * 0, y).predict([[1]]).tolist() == [False]


def test_a_six_digit_cut_is_kept_only_while_it_separates_the_rows():
    X, y = (1e6 + np.arange(1, 21) / 10)[:, np.newaxis], np.arange(20) >= 10
    assert [ClassificationTree(r_defects=each).fit(X, y).score(X, y) for each in (False, True)] == [1, 0.5]
    assert ClassificationTree().fit(np.arange(20)[:, np.newaxis] / 7, y).nodes_["cut"][0] == 1.35714


def test_cuts_are_read_as_r_reads_them(r_session):
    rng = np.random.default_rng(0)
    text = ["0.137253", *(f"{number:g}" for number in rng.normal(size=30_000) * 10.0 ** rng.integers(-15, 15, 30_000))]
    expected = r_session.call("read_numbers", {"text": np.array(text)}, [R_SCRIPT])
    assert expected[0] != float(text[0])
    assert_array_equal([as_r_reads(each) for each in text], expected)


def test_new_levels_are_matched_by_label_and_an_unseen_one_stops_at_its_node():
    X, y = pd.DataFrame({"arm": pd.Categorical(list("ab") * 10)}), ["x", "y"] * 10
    tree = ClassificationTree().fit(X, y)
    assert tree.predict(pd.DataFrame({"arm": pd.Categorical(["b"])})).tolist() == ["y"]
    with pytest.warns(DataWarning, match="'c'"):
        assert tree.predict_proba(pd.DataFrame({"arm": ["c", "a"]})).tolist() == [[0.5, 0.5], [1, 0]]
    assert str(tree) == (
        "all rows: n = 20, x (50%)\n  arm in {a}: n = 10, x (100%) (leaf)\n  arm in {b}: n = 10, y (100%) (leaf)"
    )


@pytest.mark.parametrize(
    ("arguments", "spoil", "message"),
    [
        ({}, lambda X, y: (X, ["a"] * 81), "only one class, 'a'"),
        ({}, lambda X, y: (X.assign(site=pd.Categorical(np.arange(81) % 33)), y), "'site' has 33 levels.*at most 32"),
        ({}, lambda X, y: (X.assign(dose=np.inf), y), "'dose' holds an infinite value"),
        ({}, lambda X, y: (X, X["Age"] / 7), "continuous"),
        ({"mincut": 6, "minsize": 11}, lambda X, y: (X, y), "more than half"),
        ({"prune": "gini"}, lambda X, y: (X, y), "'misclass', 'deviance'"),
        ({"split": "entropy"}, lambda X, y: (X, y), "'deviance', 'gini'"),
        ({"split": "gini", "na_action": "pass"}, lambda X, y: (X.mask(X > 200), y), "gini.*missing values"),
    ],
)
def test_bad_input_is_named(kyphosis, arguments, spoil, message):
    with pytest.raises(ValueError, match=message):
        ClassificationTree(**arguments).fit(*spoil(*kyphosis))
