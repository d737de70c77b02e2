"""coxph's arguments in the terms of scikit-survival and lifelines, neither of which codes factors as R does."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from parity.procedures.adapter import Adapter
from parity.procedures.model import AbsentError
from pyimpl.cox.terms import Terms
from pyimpl.predictors import Predictors


class _WithContrasts:
    def __init__(self, model: Any, strata: Any) -> None:
        self._model, self._strata = model, strata

    def _learn(self, X: pd.DataFrame) -> pd.DataFrame:
        self._terms = Terms.learn(*Predictors.learn(X, type(self._model).__name__), self._strata)
        return self._coded(X)

    def _coded(self, X: pd.DataFrame) -> pd.DataFrame:
        columns, stratum = self._terms.read(X)
        coded = pd.DataFrame(columns.T).add_prefix("x")
        return coded.assign(stratum=stratum) if self._terms.strata else coded


class _ScikitSurvival(_WithContrasts):
    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        self._model.fit(self._learn(X), y)
        self.coef_, self.unique_times_ = self._model.coef_, self._model.unique_times_
        return self

    def predict(self, X: pd.DataFrame) -> Any:
        return self._model.predict(self._coded(X))

    def predict_survival_function(self, X: pd.DataFrame) -> Any:
        return self._model.predict_survival_function(self._coded(X))

    def predict_cumulative_hazard_function(self, X: pd.DataFrame) -> Any:
        return self._model.predict_cumulative_hazard_function(self._coded(X))


class _Lifelines(_WithContrasts):
    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        frame = self._learn(X).assign(time=y["time"], event=y["event"])
        self._model.fit(frame, "time", "event", strata=["stratum"] if self._terms.strata else None)
        self.coef_, self.standard_errors_ = self._model.params_, self._model.standard_errors_
        self.unique_times_ = np.unique(y["time"])
        return self

    def predict(self, X: pd.DataFrame) -> Any:
        """R centres each stratum by itself, so not even the ranks are alike across strata."""
        if self._terms.strata:
            raise AbsentError
        return self._model.predict_log_partial_hazard(self._coded(X))

    def predict_survival_function(self, X: pd.DataFrame, times: Any) -> Any:
        return self._by_row(self._model.predict_survival_function(self._coded(X), times))

    def predict_cumulative_hazard_function(self, X: pd.DataFrame, times: Any) -> Any:
        return self._by_row(self._model.predict_cumulative_hazard(self._coded(X), times))

    @staticmethod
    def _by_row(curves: pd.DataFrame) -> Any:
        return curves.sort_index(axis="columns").to_numpy().T  # it lists the rows stratum by stratum


def _lifelines_has(r: Mapping[str, Any], shape: Any) -> dict[str, dict[str, Any]]:
    return {"strata": {}} | ({"ties": {}} if r["ties"] == "efron" else {})


ADAPTERS = (
    Adapter(
        "cox",
        "sksurv-cox",
        "sksurv.linear_model:CoxPHSurvivalAnalysis",
        lambda r, shape: {"ties": {"ties": r["ties"]}},
        by_rank=("mortality",),
        wrap=lambda model, r: _ScikitSurvival(model, None),
    ),
    Adapter(
        "cox",
        "lifelines-cox",
        "lifelines.fitters.coxph_fitter:CoxPHFitter",
        _lifelines_has,
        by_rank=("mortality",),
        wrap=lambda model, r: _Lifelines(model, r["strata"]),
    ),
)
