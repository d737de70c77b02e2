"""Metrics, under the conventions of the packages that report them."""

from pyimpl.metrics.auc import AUC_CONVENTIONS, AucConvention, TimeDependentAuc, time_dependent_auc
from pyimpl.metrics.brier import BrierScore, IntegratedBrierScore, brier_score, integrated_brier_score, pec_grid
from pyimpl.metrics.calibration import Calibration, calibration
from pyimpl.metrics.cindex import Concordance, concordance
from pyimpl.metrics.classification import ClassificationTable, Rate, classification_table
from pyimpl.metrics.competing import (
    CompetingConcordance,
    competing_brier_score,
    competing_concordance,
    integrated_competing_brier_score,
)
from pyimpl.metrics.conventions import (
    BRIER_CONVENTIONS,
    CONCORDANCE_CONVENTIONS,
    BrierConvention,
    ConcordanceConvention,
)
from pyimpl.metrics.curves import SurvivalCurve, kaplan_meier, nelson_aalen
from pyimpl.metrics.incidence import IncidenceCurve, aalen_johansen
from pyimpl.metrics.probabilities import (
    ClassScores,
    Confusion,
    TwoClassScores,
    class_scores,
    confusion_matrix,
    two_class_scores,
)
from pyimpl.metrics.scores import Scores, score_models
from pyimpl.metrics.survdiff import LogRank, logrank

__all__ = [
    "AUC_CONVENTIONS",
    "BRIER_CONVENTIONS",
    "CONCORDANCE_CONVENTIONS",
    "AucConvention",
    "BrierConvention",
    "BrierScore",
    "Calibration",
    "ClassScores",
    "ClassificationTable",
    "CompetingConcordance",
    "Concordance",
    "ConcordanceConvention",
    "Confusion",
    "IncidenceCurve",
    "IntegratedBrierScore",
    "LogRank",
    "Rate",
    "Scores",
    "SurvivalCurve",
    "TimeDependentAuc",
    "TwoClassScores",
    "aalen_johansen",
    "brier_score",
    "calibration",
    "class_scores",
    "classification_table",
    "competing_brier_score",
    "competing_concordance",
    "concordance",
    "confusion_matrix",
    "integrated_brier_score",
    "integrated_competing_brier_score",
    "kaplan_meier",
    "logrank",
    "nelson_aalen",
    "pec_grid",
    "score_models",
    "time_dependent_auc",
    "two_class_scores",
]
