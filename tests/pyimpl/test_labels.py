"""Labels meet levels as in R's `factor`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from pyimpl import AdaBoost, ClassificationTree, DataWarning, RandomSurvivalForest
from pyimpl.labels import match_labels, r_text
from pyimpl.metrics import classification_table, logrank


def test_doubles_are_written_as_r_writes_them(r_session):
    rng = np.random.default_rng(0)
    short = [float(f"{digits}e{power}") for digits in (1, -12, 345, 123456789) for power in range(-20, 7)]
    odd = [0.1 + 0.2, 1 / 3, -0.0, 1e15, 1e15 + 2, 1234567890123456, 1e22, 1e100, 99999.99999999999, np.inf, -np.inf]
    numbers = np.array([*short, *odd, *rng.normal(size=300) * 10.0 ** rng.integers(-9, 14, 300)])
    expected = r_session.call("as_text", {"numbers": numbers}, [Path(__file__).with_name("classifiers.R")])
    assert [r_text(number) for number in numbers] == list(expected)


@pytest.mark.parametrize(
    ("labels", "levels", "positions"),
    [
        ([2.0, 1, 1.5, 3.0], ["1", "1.5", "2"], [2, 0, 1, -1]),
        (["2", "1.5", "02", "1e+05"], [1.5, 2.0, 1e5], [1, 0, -1, 2]),
        ([True, False], ["FALSE", "TRUE"], [1, 0]),
        (["TRUE", "T"], [False, True], [1, -1]),
        ([1.0, 1e5, 100_000], ["1.0", "1", "100000", "1e+05"], [1, 3, 2]),
        ([1e5], ["100000"], [0]),  # an integer column of R's, once pandas has met a gap in it
        ([0.1 + 0.2], [0.3], [0]),
        (["1.0", "8"], ["1", "008"], [-1, -1]),
        ([10**15 + 2], [10**15 + 1], [-1]),
    ],
)
def test_matching(labels, levels, positions):
    assert match_labels(labels, levels).tolist() == positions


def test_codes_that_pandas_made_floats_predict_as_in_r(veteran):
    X, y = veteran
    fitted_on = X.assign(celltype=pd.Categorical(X["celltype"].astype(int).astype(str)))
    forest = RandomSurvivalForest(50, random_state=1).fit(fitted_on, y)
    assert forest.predict(X[:3].astype({"celltype": float})).round(1).tolist() == [79.9, 60.4, 62.3]


@pytest.mark.parametrize("model", [RandomSurvivalForest(3), AdaBoost(3), ClassificationTree()], ids=repr)
def test_a_factor_with_no_known_label_is_refused(gbsg2, model):
    X, y = gbsg2
    model.set_params(random_state=1).fit(X, y if isinstance(model, RandomSurvivalForest) else y["event"])
    for foreign in ([0, 1], ["No", None], pd.Categorical(["No", "Yes"])):
        with pytest.raises(ValueError, match=r"'horTh' has none of its training levels.*'no', 'yes'"):
            model.predict(X[:2].assign(horTh=foreign))
    with pytest.warns(DataWarning, match="'new'"):
        among_known = model.predict(X[:2].assign(horTh=["new", "no"]))
    with pytest.warns(DataWarning, match="'new'"):
        alone = model.predict(X[:1].assign(horTh=pd.Categorical(["new"], ["no", "yes", "new"])))
    assert_array_equal(alone, among_known[:1])


def test_missing_values_alone_are_not_foreign_labels(gbsg2):
    X, y = gbsg2
    boost = AdaBoost(3, random_state=1).fit(X, y["event"])
    as_declared = boost.decision_function(X[:1].assign(horTh=pd.Categorical([None], ["no", "yes"])))
    assert_array_equal(boost.decision_function(X[:1].assign(horTh=np.nan)), as_declared)


def test_metrics_match_labels_too(veteran):
    table = classification_table(pd.Categorical(["0", "1", "1"]), [0.0, 1.0, 0.0], positive=1)
    assert (table.tn, table.tp, table.fn, table.fp) == (1, 1, 1, 0)
    assert logrank(veteran[1][:9], [0.3, 0.1 + 0.2, 1] * 3).groups == [0.3, 1]
