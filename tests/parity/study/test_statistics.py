import numpy as np
import pandas as pd
import pytest

from parity import datasets
from parity.study.statistics import baseline_table, corrected_difference, two_way_anova


@pytest.mark.parametrize("n_missing", [0, 7])
def test_anova_is_rs(by_hand, n_missing):
    cells = pd.MultiIndex.from_product([range(9), list("abc"), ["in", "out"]], names=["fold", "method", "part"])
    cells = cells.to_frame(index=False).astype({"method": "category", "part": "category"})
    cells["value"] = np.random.default_rng(1).normal(size=54) + cells["method"].cat.codes * cells["part"].cat.codes
    cells.loc[cells.index[: 5 * n_missing : 5], "value"] = np.nan
    np.testing.assert_allclose(two_way_anova(cells).iloc[:, 1:], by_hand("anova_table", cells=cells), rtol=1e-10)


def test_baseline_tests_are_rs(by_hand):
    data = datasets.load("GBSG2").drop(columns="time")
    data = data.assign(y=pd.Categorical(data.pop("event")), large=1.0 * (data["tsize"] > 20))
    data["tgrade"] = data["tgrade"].cat.add_categories("unused")
    ours = baseline_table(data).drop_duplicates("variable")[["statistic", "p_value"]]
    np.testing.assert_allclose(ours, by_hand("baseline_tests", data=data), rtol=1e-10)


def test_the_corrected_difference_by_hand():
    # Mean 3 and variance 2.5. With 6 folds the factor is 1/5 + 1/5, so the error is 1; t on 4 df is 2.776445.
    result = corrected_difference(np.array([1, 2, 3, np.nan, 4, 5]), folds=6)
    expected = {"difference": 3, "standard_error": 1, "low": 0.223555, "high": 5.776445, "p_value": 0.039942}
    assert result == pytest.approx(expected, abs=1e-6)
