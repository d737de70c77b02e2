import math

import pandas as pd
import pytest

from pyimpl.metrics import classification_table

TRUTH = ["dead"] * 4 + ["alive"] * 6
CALLED = ["dead"] * 3 + ["alive"] * 5 + ["dead"] * 2


def test_by_hand():
    """Agreement is 0.7, and by chance 0.5."""
    table = classification_table(TRUTH, CALLED)
    assert (table.positive, table.counts.tolist(), float(table)) == ("dead", [[4, 1], [2, 3]], 0.3)
    rates = (table.sensitivity, table.specificity, table.ppv, table.npv)
    assert [float(rate) for rate in rates] == [3 / 4, 4 / 6, 3 / 5, 4 / 5]
    assert table.kappa == pytest.approx(0.4, rel=1e-14)
    assert classification_table(TRUTH, CALLED, positive="alive").sensitivity == table.specificity


def test_a_class_never_predicted_keeps_its_row_and_has_no_ppv():
    table = classification_table(TRUTH, ["alive"] * 10)
    assert table.counts.tolist() == [[6, 4], [0, 0]]
    assert math.isnan(table.ppv.value)
    assert table.sensitivity.high == pytest.approx(1 - 0.025 ** (1 / 4), rel=1e-12)
    assert "positive class: dead" in str(table)
    assert "PPV                 undefined" in str(table)


def test_a_categoricals_second_level_is_positive_and_missing_rows_are_counted():
    table = classification_table(pd.Categorical(["b", "a", None], ["b", "a"]), ["b", "a", "a"])
    assert (table.positive, table.tp, table.rows_dropped) == ("a", 1, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((TRUTH, CALLED[1:]), "10 rows, but predicted has 9"),
        ((TRUTH, [1] * 10), "at most two classes"),
        ((TRUTH, CALLED, "Dead"), "not one of the classes"),
        ((["a"], ["a"]), "Name the positive class"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        classification_table(*arguments)
