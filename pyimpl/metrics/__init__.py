"""Metrics, under the conventions of the packages that report them."""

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
from pyimpl.metrics.survdiff import LogRank, logrank

__all__ = [
    "BRIER_CONVENTIONS",
    "CONCORDANCE_CONVENTIONS",
    "BrierConvention",
    "BrierScore",
    "ClassificationTable",
    "Concordance",
    "ConcordanceConvention",
    "IntegratedBrierScore",
    "LogRank",
    "Rate",
    "SurvivalCurve",
    "brier_score",
    "classification_table",
    "concordance",
    "integrated_brier_score",
    "kaplan_meier",
    "logrank",
    "nelson_aalen",
    "pec_grid",
]
