"""What the classifiers share: labels as a factor."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import assert_all_finite, column_or_1d

from pyimpl.arrays import Array, Bools, Floats, Ints
from pyimpl.checks import warn_of_dropped_rows
from pyimpl.fitting import SeededEstimator, as_column, rows_to_keep
from pyimpl.frames import declared_factor
from pyimpl.labels import factor, looks_like_a_measurement, match_labels
from pyimpl.predictors import Predictors
from pyimpl.random import RRandom


def is_declared(y: Any) -> bool:
    """Whether the outcome's type states its levels."""
    return declared_factor(as_column(y)) is not None


def as_factor(y: Any) -> pd.Categorical:
    """Classes, in any of the forms that scikit-learn or a data frame library holds them in."""
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    if is_declared(y := as_column(y)):
        return factor(y)
    labels = y.to_numpy(object) if isinstance(y, pd.Series) and y.hasnans else column_or_1d(y, warn=True)
    if labels.dtype.kind == "f":
        assert_all_finite(labels, input_name="y")
    return factor(labels)


def levels_in_use(labels: pd.Categorical) -> list[int]:
    return [level for level, n_rows in enumerate(np.bincount(labels.codes + 1).tolist()[1:]) if n_rows]


def draw_among(is_tied: Bools, stream: RRandom) -> Ints:
    """One of the tied levels in each row, by one `sample` for each in turn."""
    sizes = is_tied.sum(axis=1)
    runs = np.split(sizes, np.flatnonzero(np.diff(sizes)) + 1)
    picks = np.concatenate([stream.sample(run[0], len(run), replace=True) for run in runs])
    return np.asarray((is_tied.cumsum(axis=1) == picks[:, np.newaxis]).argmax(axis=1))


def refuse_measurement(labels: pd.Categorical, y: Any) -> None:
    if looks_like_a_measurement(labels.categories) and not is_declared(y):
        raise ValueError(
            f"The outcome looks like a continuous measurement, with {len(labels.categories):,} different numbers. "
            "Give classes, or pass pd.Categorical(y) if each number really is one."
        )


def require_two_classes(labels: pd.Categorical) -> None:
    if len(levels_in_use(labels)) < 2:
        found = f"only one class, {labels[0]!r}" if len(labels) else "no row left"
        raise ValueError(f"The outcome has {found}. A classifier needs rows of two classes or more.")


class Sample(NamedTuple):
    """A training set, less the rows that R leaves out."""

    predictors: Predictors
    kept_rows: Bools
    values: Floats
    labels: pd.Categorical
    occurring: list[int]  # the levels that any row has, kept or not

    @classmethod
    def read(cls, X: Any, y: Any, owner: str, needs_every_value: bool, keeps_empty_rows: bool = False) -> "Sample":
        (predictors, values), labels = Predictors.learn(X, owner), as_factor(y)
        kept = rows_to_keep(values, labels.codes >= 0, needs_every_value, keeps_empty_rows)
        refuse_measurement(labels, y)
        occurring = levels_in_use(labels)
        if not kept.all():
            warn_of_dropped_rows(kept)
            values, labels = values[:, kept], labels[kept]
        require_two_classes(labels)
        return cls(predictors, kept, values, labels, occurring)


class Classifier(ClassifierMixin, SeededEstimator):  # type: ignore[misc]
    classes_: Array
    levels_: Array

    def _note_classes(self, levels: "pd.Index[Any]", occurring: Iterable[int]) -> None:
        """The model counts R's `levels_`. scikit-learn's tools take `classes_` to be the labels that occur, sorted."""
        self.levels_ = np.asarray(levels)
        labels = self.levels_.tolist()
        self._level_of_class = np.array(sorted(occurring, key=lambda at: (isinstance(labels[at], str), labels[at])))
        self.classes_ = self.levels_[self._level_of_class]

    def _level_codes(self, y: Any, n_rows: int) -> Ints:
        labels = as_factor(y)
        codes: Ints = np.append(match_labels(labels.categories, pd.Index(self.levels_)), -1)[labels.codes]
        if len(codes) != n_rows or (codes < 0).any():
            raise ValueError(f"y must give one of the classes {self.classes_.tolist()} for each of the {n_rows} rows.")
        return codes
