"""The tests and summaries in the studies' tables."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from pyimpl.arrays import Floats

_TERMS = {"method": "method", "part": "set", "method:part": "method x set", "Residual": "residual"}


def two_way_anova(cells: pd.DataFrame) -> pd.DataFrame:
    """R's `aov(value ~ method * part)`: sequential sums of squares, without the rows that lack a value."""
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    columns = ["df", "sum_of_squares", "mean_square", "f", "p_value"]
    known = cells.dropna().astype({"method": object, "part": object})
    counts = known.groupby(["method", "part"]).size()
    if len(counts) < cells["method"].nunique() * cells["part"].nunique() or len(known) == len(counts):
        return pd.DataFrame(np.nan, range(len(_TERMS)), columns).assign(term=list(_TERMS.values()))[["term", *columns]]
    with np.errstate(all="ignore"):
        table: pd.DataFrame = anova_lm(ols("value ~ method * part", known).fit())
    return table.set_axis(columns, axis="columns").rename(index=_TERMS).reset_index(names="term")


def corrected_difference(gaps: Floats, folds: int) -> dict[str, float]:
    """The mean of paired gaps from repeated cross-validation, with a 95% interval.

    Training sets overlap, so the variance is inflated by the test share over the training share (Nadeau and
    Bengio's correction). Without it, more repeats would make any difference significant.
    """
    known = pd.Series(gaps).dropna()
    n, mean = len(known), float(known.mean())
    error = math.sqrt(known.var() * (1 / n + 1 / (folds - 1))) if n > 1 else math.nan
    reach = stats.t.ppf(0.975, n - 1) * error
    p_value = 2 * stats.t.sf(abs(mean) / error, n - 1) if error else math.nan
    return {"difference": mean, "standard_error": error, "low": mean - reach, "high": mean + reach, "p_value": p_value}


def baseline_table(frame: pd.DataFrame) -> pd.DataFrame:
    """Each predictor by the classes of y: quartiles and the Kruskal-Wallis test, or counts and chi-squared."""
    return pd.DataFrame(
        {"variable": name, "level": "", **row}
        for name, column in frame.drop(columns="y").items()
        for row in (_counted if _is_categorical(column) else _measured)(column, frame["y"])
    )


def _is_categorical(column: "pd.Series[Any]") -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype) or bool(column.isin([0, 1]).all())


def _measured(column: "pd.Series[Any]", y: "pd.Series[Any]") -> Iterator[dict[str, Any]]:
    groups = {label: values.to_numpy() for label, values in column.groupby(y, observed=True)}
    quartiles = np.array([np.quantile(values, [0.5, 0.25, 0.75]) for values in groups.values()])
    decimals = _decimals_for(quartiles)
    cells = {
        f"outcome {label}": "{} ({} to {})".format(*(f"{each:z.{decimals}f}" for each in three))
        for label, three in zip(groups, quartiles, strict=True)
    }
    statistic, p_value = stats.kruskal(*groups.values()) if column.nunique() > 1 else (math.nan, math.nan)
    yield cells | {"test": "Kruskal-Wallis", "statistic": statistic, "p_value": p_value}


def _decimals_for(values: Floats) -> int:
    """Predictors differ in unit, so the largest value gets four digits, less any zeros that all would end in."""
    most = max(0, 3 - math.floor(math.log10(np.abs(values).max() or 1)))
    numbers = values.ravel().tolist()
    return next(n for n in range(most + 1) if all(round(each, n) == round(each, most) for each in numbers))


def _counted(column: "pd.Series[Any]", y: "pd.Series[Any]") -> Iterator[dict[str, Any]]:
    counts = pd.crosstab(column, y)
    # The paper's p-values are those without the continuity correction.
    statistic, p_value = stats.chi2_contingency(counts, correction=False)[:2] if len(counts) > 1 else (math.nan,) * 2
    for level in counts.index[1:] if len(counts) == 2 else counts.index:
        cells = {f"outcome {label}": f"{n[level]:,} ({n[level] / n.sum():.1%})" for label, n in counts.items()}
        name = f"{level:g}" if isinstance(level, float) else str(level)
        yield {"level": name, **cells, "test": "chi-squared", "statistic": statistic, "p_value": p_value}
