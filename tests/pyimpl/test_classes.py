"""Outputs by class follow scikit-learn's sorted labels, while the model follows R's levels."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_val_score

from pyimpl import AdaBoost, ClassificationTree

MODELS = [AdaBoost(10, random_state=1), ClassificationTree(random_state=1)]
each_model = pytest.mark.parametrize("model", MODELS, ids=repr)


@each_model
@pytest.mark.parametrize("r_defects", [False, True])
@pytest.mark.parametrize("levels", [["control", "case"], [10, 9], [True, False], ["b", "a", "unused"]], ids=str)
def test_renaming_the_levels_changes_only_the_order_of_outputs(pima, model, levels, r_defects):
    X, y = pima
    model = clone(model).set_params(r_defects=r_defects)
    renamed = pd.Series(pd.Categorical.from_codes(y.cat.codes, levels))
    ours, in_order = clone(model).fit(X, renamed), model.fit(X, y)
    assert ours.classes_.tolist() == np.unique(renamed).tolist() == levels[1::-1]
    assert ours.levels_.tolist() == (levels[:2] if isinstance(model, AdaBoost) else levels)
    assert_array_equal(ours.nodes_["cut"], in_order.nodes_["cut"])
    assert_array_equal(ours.predict_proba(X), in_order.predict_proba(X)[:, ::-1])
    if isinstance(model, AdaBoost):
        assert_array_equal(ours.decision_function(X), -in_order.decision_function(X))
        assert_array_equal(ours.train_score_, -in_order.train_score_)
        assert_array_equal(next(ours.staged_decision_function(X)), -next(in_order.staged_decision_function(X)))
        assert_array_equal(list(ours.staged_predict(X))[-1], ours.predict(X))
        assert_array_equal(ours.error_curve(X, renamed), in_order.error_curve(X, y))
    else:
        assert_array_equal(ours.node_proba_, in_order.node_proba_[:, ::-1])
        assert_array_equal(ours.prune_sequence(X=X, y=renamed), in_order.prune_sequence(X=X, y=y))
    is_swapped = r_defects and isinstance(model, AdaBoost)  # as R's predict does
    assert_array_equal(ours.predict(X) == levels[not is_swapped], in_order.predict(X) == "Yes")
    assert get_scorer("roc_auc")(ours, X, renamed) == pytest.approx(get_scorer("roc_auc")(in_order, X, y))


def test_cross_validated_auc_with_the_case_level_second(pima):
    X, y = pima
    y = y.cat.rename_categories(["control", "case"])
    assert cross_val_score(AdaBoost(random_state=1), X, y, scoring="roc_auc").mean() > 0.75


def test_three_classes_in_any_order():
    X, y = np.arange(30.0)[:, np.newaxis], pd.Categorical(np.repeat(list("cab"), 10), list("cxab"))
    tree = ClassificationTree().fit(X, y)
    assert tree.classes_.tolist() == list("abc")
    assert tree.predict([[0], [15], [29]]).tolist() == list("cab")
    assert tree.predict_proba([[0], [15], [29]]).tolist() == [[0, 0, 1], [1, 0, 0], [0, 1, 0]]


@each_model
@pytest.mark.parametrize(
    "form",
    [
        lambda glu: glu,
        lambda glu: glu.tolist(),
        lambda glu: [Decimal(each) for each in glu],
        lambda glu: glu.astype(object),
        lambda glu: glu.astype("Int64").mask(glu > 190),
        lambda glu: ((glu > 120) / 2).mask(glu > 190),
    ],
)
def test_a_measurement_is_no_outcome(pima, model, form):
    X, _ = pima
    with pytest.raises(ValueError, match=r"measurement.*pd\.Categorical"):
        clone(model).fit(X, form(X["glu"]))


def test_many_numbered_classes_can_be_declared():
    X, y = np.zeros((42, 1)), np.arange(42)
    assert len(ClassificationTree().fit(X, y % 20).classes_) == 20
    assert len(ClassificationTree().fit(X, pd.Categorical(y % 21)).classes_) == 21
