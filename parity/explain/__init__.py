"""Why one score, curve or test is not another."""

from parity.explain.explanation import Explanation, Match
from parity.explain.questions import (
    brier_variants,
    concordance_variants,
    explain_auc,
    explain_brier,
    explain_concordance,
    explain_kaplan_meier,
    explain_logrank,
)

__all__ = [
    "Explanation",
    "Match",
    "brier_variants",
    "concordance_variants",
    "explain_auc",
    "explain_brier",
    "explain_concordance",
    "explain_kaplan_meier",
    "explain_logrank",
]
