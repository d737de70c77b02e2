"""What the classifiers share: labels as a factor, and a random stream that outlasts the fit."""

import copy
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, column_or_1d

from pyimpl.arrays import Array, Bools, Floats, Ints
from pyimpl.checks import warn_of_dropped_rows
from pyimpl.estimator import Estimator
from pyimpl.predictors import Predictors
from pyimpl.random import RRandom


def as_factor(y: Any) -> pd.Categorical:
    """A categorical keeps its order of levels. Other labels are sorted, as R's `factor` does in the C locale."""
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        labels: Any = y if isinstance(y, pd.Categorical) else y.array
        return cast(pd.Categorical, labels.copy())
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    labels = y.to_numpy(object) if isinstance(y, pd.Series) and y.hasnans else column_or_1d(y, warn=True)
    if labels.dtype.kind == "f":
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
    return pd.Categorical(labels)


class Sample(NamedTuple):
    """A training set, less the rows that R leaves out."""

    predictors: Predictors
    kept_rows: Bools
    values: Floats
    labels: pd.Categorical

    @classmethod
    def read(cls, X: Any, y: Any, owner: str, needs_every_value: bool) -> "Sample":
        (predictors, values), labels = Predictors.learn(X, owner), as_factor(y)
        if not len(values) or values.shape[1] != len(labels):
            raise ValueError(
                f"X has shape {values.shape[::-1]}. It needs a predictor, and one row for each of {len(labels)} labels."
            )
        missing: Any = np.isnan(values)
        kept = (labels.codes >= 0) & ~(missing.any(axis=0) if needs_every_value else missing.all(axis=0))
        if not kept.all():
            warn_of_dropped_rows(kept)
            values, labels = values[:, kept], labels[kept]
        if np.count_nonzero(np.bincount(labels.codes)) < 2:
            found = f"only one class, {labels[0]!r}" if len(labels) else "no row left"
            raise ValueError(f"The outcome has {found}. A classifier needs rows of two classes or more.")
        return cls(predictors, kept, values, labels)


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    random_state: int | RRandom | None
    classes_: Array
    _stream_after_fit: RRandom

    def _stream(self) -> RRandom:
        """The user's own stream, or else one that each call takes up from where the fit left it."""
        return self.random_state if isinstance(self.random_state, RRandom) else copy.deepcopy(self._stream_after_fit)

    def _class_codes(self, y: Any, n_rows: int) -> Ints:
        codes = pd.Index(self.classes_).get_indexer(pd.Index(np.asarray(as_factor(y))))
        if len(codes) != n_rows or (codes < 0).any():
            raise ValueError(f"y must give one of the classes {self.classes_.tolist()} for each of the {n_rows} rows.")
        return codes.astype(np.int64)
