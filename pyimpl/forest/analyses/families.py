"""What the follow-on functions need of each family, read from a fitted forest.

Nothing here imports a family, so that using one forest does not load the others.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import clone

from pyimpl.arrays import Floats, Ints
from pyimpl.forest.ensemble import Ensemble
from pyimpl.forest.releases import CURRENT
from pyimpl.labels import match_labels
from pyimpl.metrics import class_scores, confusion_matrix, integrated_brier_score, two_class_scores


def changed(forest: Any, **changes: Any) -> Any:
    """An unfitted copy. An argument that its family lacks, such as `ntime`, is left out."""
    own = forest.get_params(deep=False)
    return clone(forest).set_params(**{name: value for name, value in changes.items() if name in own})


def require_current_release(forest: Any, function: str) -> None:
    if (version := forest._release().version) != CURRENT:
        raise ValueError(f"{function} follows only randomForestSRC {CURRENT}, and not {version}. Leave out version.")


@dataclass(frozen=True)
class Fit(ABC):
    """A fitted forest, and the rows that it used, in input order."""

    model: Any

    NAME: ClassVar[str]  # R's
    # R's names for what can be predicted, and ours. The first is R's `predicted`, and any others are curves.
    TYPES: ClassVar[dict[str, str]]
    N_OUTCOME_COLUMNS: ClassVar[int] = 1

    def outcome(self, imputed: bool) -> Floats:
        """Columns x rows. `imputed` gives R's `yvar`, whose gaps are filled only if the fit made several passes."""
        return np.asarray(self.model._forest.imputer.outcome if imputed else self.model._forest.outcome)

    def y(self, imputed: bool) -> Any:
        return self.model._as_outcome(self.outcome(imputed))

    def strata(self, imputed: bool) -> Ints:
        """Each row's status or level, or -1 where it is missing."""
        return np.array(np.nan_to_num(self.outcome(imputed)[-1], nan=-1), np.int64)

    @abstractmethod
    def figures(self) -> dict[str, Any]:
        """Those of `ForestSummary` that are the family's own, given that some rows were out of bag."""

    @property
    def counts(self) -> "pd.Series[int] | None":
        return None

    @property
    def rows(self) -> Ints:
        return np.sort(self.model._forest.input_row)

    def predictor_values(self, imputed: bool) -> Floats:
        """Predictors x rows."""
        forest = self.model._forest
        values: Floats = forest.imputer.training_values()
        is_missing = forest.training.codes[:, forest.training.position] == forest.training.n_codes[:, np.newaxis]
        return values if imputed else np.where(is_missing, np.nan, values)

    @property
    def X(self) -> pd.DataFrame:
        frame: pd.DataFrame = self.model._forest.as_frame(self.predictor_values(imputed=False))
        return frame

    @property
    def targets(self) -> list[Any]:
        """The causes or levels, if a prediction has a column for each."""
        return []

    def position_of(self, target: Any) -> int:
        if not self.targets:
            raise ValueError("target chooses a cause or a class, and this forest has neither. Leave it out.")
        if np.ndim(target) or (position := int(match_labels([target], self.targets)[0])) < 0:
            raise ValueError(f"target must be one of {self.targets}, not {target!r}.")
        return position

    def curves(self, ensemble: Ensemble, kind: str, times: Floats) -> Floats:
        """Rows x times x causes."""
        raise NotImplementedError

    def scale(self, y: Any) -> float:
        """What R divides an error by, to standardize it."""
        return 1.0


class _Timed(Fit):
    N_OUTCOME_COLUMNS = 2

    @property
    def counts(self) -> "pd.Series[int]":
        return pd.Series(self.strata(imputed=False)).value_counts().sort_index().loc[1:]


class _Survival(_Timed):
    NAME = "surv"
    TYPES: ClassVar = {"mort": "Mortality", "surv": "Survival", "chf": "Cumulative hazard"}

    def curves(self, ensemble: Ensemble, kind: str, times: Floats) -> Floats:
        return np.asarray(self.model._as_asked(ensemble, int(kind == "surv"), True, times))[..., np.newaxis]

    def figures(self) -> dict[str, Any]:
        if len(self.model.unique_times_) < 2:  # a single point has no area
            return {}
        survival = self.model.oob_survival_function_[self.rows]
        score = integrated_brier_score(
            self.y(self.model.r_defects), survival, self.model.unique_times_, "randomForestSRC"
        )
        return {"crps": score.area, "standardized_crps": score.value}


class _Competing(_Timed):
    NAME = "surv-CR"
    TYPES: ClassVar = {"years.lost": "Time lost", "cif": "Cumulative incidence", "chf": "Cumulative hazard"}

    @property
    def targets(self) -> list[Any]:
        return list(self.model.causes_.tolist())

    def curves(self, ensemble: Ensemble, kind: str, times: Floats) -> Floats:
        return np.asarray(self.model._curves(ensemble, kind == "chf", times))

    def figures(self) -> dict[str, Any]:
        return {}


class _Regression(Fit):
    NAME = "regr"
    TYPES: ClassVar = {"y": "Prediction"}

    def strata(self, imputed: bool) -> Ints:
        return np.zeros(len(self.rows), np.int64)

    def scale(self, y: Any) -> float:
        return float(pd.Series(y).var()) or np.nan

    def figures(self) -> dict[str, Any]:
        return {"r_squared": 1 - self.model.oob_error_ / self.scale(self.y(self.model.r_defects))}


class _Classes(Fit):
    NAME = "class"
    TYPES: ClassVar = {"prob": "Probability"}

    def y(self, imputed: bool) -> Any:
        return pd.Categorical.from_codes(self.strata(imputed), pd.Index(self.model.levels_))

    @property
    def targets(self) -> list[Any]:
        return list(self.model.levels_.tolist())

    @property
    def counts(self) -> "pd.Series[int]":
        return pd.Series(self.y(self.model.r_defects)).value_counts(sort=False)

    def figures(self) -> dict[str, Any]:
        shares, r_defects = self.model._forest.oob_prediction, self.model.r_defects
        y = self.y(imputed=r_defects)
        scores = class_scores(y, shares, r_defects=r_defects)
        confusion = confusion_matrix(y, self.model.oob_class_[self.rows])
        figures = {name: getattr(scores, name) for name in ("brier", "normalized_brier", "auc", "log_loss")}
        if len(self.targets) == 2:
            two = two_class_scores(y, shares, threshold=0.5, r_defects=r_defects)
            figures |= {name: getattr(two, name) for name in ("imbalance_ratio", "pr_auc", "g_mean")}
        return figures | {"confusion": confusion.counts, "misclassification": confusion.misclassification}


_BY_FAMILY: dict[str, type[Fit]] = {
    "SurvivalFamily": _Survival,
    "CompetingFamily": _Competing,
    "RegressionFamily": _Regression,
    "ClassFamily": _Classes,
}


def fit_of(model: Any) -> Fit:
    model._require_fit()
    return _BY_FAMILY[type(model._family).__name__](model)
