"""Polars and Arrow data give what the same data gives in pandas."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from pyimpl import AdaBoost, ClassificationTree, RandomSurvivalForest, SurvivalTree, survival_outcome
from pyimpl.metrics import classification_table, logrank
from pyimpl.resampling import prediction_error


def in_polars(frame):
    enums = {name: pl.Enum(list(frame[name].cat.categories)) for name in frame.select_dtypes("category")}
    return pl.from_pandas(frame).cast(dict.fromkeys(enums, pl.String)).cast(enums)


def in_arrow(frame):
    return pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()


@pytest.fixture(
    params=[
        in_polars,
        in_arrow,
        pytest.param(lambda frame: in_arrow(frame).to_batches()[0], id="record batch"),
        pytest.param(lambda frame: in_arrow(frame).to_pandas(types_mapper=pd.ArrowDtype), id="Arrow in pandas"),
    ]
)
def convert(request):
    return request.param


@pytest.fixture
def cohort(gbsg2):
    X, y = gbsg2
    grade = pd.Categorical(X["tgrade"], ["II", "III", "unused", "I"], ordered=False)
    return X.assign(tgrade=grade, old=X["age"] > 60), y


@pytest.mark.filterwarnings("ignore::pyimpl.DataWarning")
@pytest.mark.parametrize(
    "model",
    [RandomSurvivalForest(5, na_action="impute"), SurvivalTree(30), AdaBoost(5), ClassificationTree(r_defects=True)],
    ids=lambda model: type(model).__name__,
)
def test_columns_are_read_by_name_and_type(cohort, convert, model):
    X, y = cohort
    X = X.astype({"old": "boolean", "pnodes": "Int64"}).mask(np.random.default_rng(0).random(X.shape) < 0.01)
    own_y = y
    if isinstance(model, AdaBoost | ClassificationTree):
        y = pd.Categorical.from_codes(y["event"].astype(int), ["well", "relapsed"])
        own_y = convert(pd.DataFrame({"y": y}))["y"]
    expected, nodes = model.set_params(random_state=1).fit(X, y).predict(X), model.nodes_
    shuffled = convert(X.iloc[:, ::-1].assign(note="text"))
    assert_array_equal(model.predict(shuffled), expected)
    pd.testing.assert_frame_equal(model.fit(convert(X), own_y).nodes_, nodes)
    assert_array_equal(model.predict(shuffled), expected)
    assert model.feature_names_in_.tolist() == list(X)
    with pytest.raises(ValueError, match=r"lacks these columns.*'age'"):
        model.predict(convert(X.drop(columns="age")))
    with pytest.raises(ValueError, match="'code' holds text"):
        model.fit(convert(X.assign(code="1")), y)


def test_metrics_and_resampling(cohort, convert):
    X, y = cohort
    outcome = convert(pd.DataFrame(y))
    assert_array_equal(survival_outcome(outcome["time"], outcome["event"]), y)
    assert logrank(y, convert(X)["tgrade"]).groups == ["II", "III", "I"]
    truth = convert(pd.DataFrame({"y": pd.Categorical(["b", "a", None], ["b", "a"])}))["y"]
    table = classification_table(truth, truth)
    assert (table.positive, table.tp, table.rows_dropped) == ("a", 1, 1)
    options = {"cens_model": "cox", "exact": False, "random_state": 1}
    ours, expected = (prediction_error(SurvivalTree(50), each, y, "cv2", **options) for each in (convert(X), X))
    assert_array_equal(ours.estimate, expected.estimate)


def test_a_polars_categorical_is_a_factor_with_sorted_levels(veteran):
    X, y = veteran
    text = X["celltype"].astype(int).map({1: "4", 2: "1", 3: "3", 4: "2"})
    frame = pl.from_pandas(X.assign(celltype=text)).cast({"celltype": pl.Categorical})
    expected = SurvivalTree(10, random_state=1).fit(X.assign(celltype=pd.Categorical(text)), y).nodes_
    pd.testing.assert_frame_equal(SurvivalTree(10, random_state=1).fit(frame, y).nodes_, expected)
    with pytest.raises(ValueError, match="Collect it first"):
        SurvivalTree().fit(frame.lazy(), y)
