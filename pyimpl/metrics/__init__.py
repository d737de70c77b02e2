"""Metrics, under the conventions of the packages that report them."""

from pyimpl.metrics.auc import AUC_CONVENTIONS, AucConvention, TimeDependentAuc, time_dependent_auc
from pyimpl.metrics.brier import BrierScore, IntegratedBrierScore, brier_score, integrated_brier_score, pec_grid
from pyimpl.metrics.cindex import Concordance, concordance
from pyimpl.metrics.classification import ClassificationTable, Rate, classification_table
from pyimpl.metrics.conventions import (
    BRIER_CONVENTIONS,
    CONCORDANCE_CONVENTIONS,
    BrierConvention,
    ConcordanceConvention,
)
from pyimpl.metrics.curves import SurvivalCurve, kaplan_meier, nelson_aalen
from pyimpl.metrics.incidence import IncidenceCurve, aalen_johansen
from pyimpl.metrics.survdiff import LogRank, logrank

__all__ = [
    "AUC_CONVENTIONS",
    "BRIER_CONVENTIONS",
    "CONCORDANCE_CONVENTIONS",
    "AucConvention",
    "BrierConvention",
    "BrierScore",
    "ClassificationTable",
    "Concordance",
    "ConcordanceConvention",
    "IncidenceCurve",
    "IntegratedBrierScore",
    "LogRank",
    "Rate",
    "SurvivalCurve",
    "TimeDependentAuc",
    "aalen_johansen",
    "brier_score",
    "classification_table",
    "concordance",
    "integrated_brier_score",
    "kaplan_meier",
    "logrank",
    "nelson_aalen",
    "pec_grid",
    "time_dependent_auc",
]
