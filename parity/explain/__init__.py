"""Why one C-index or Brier score is not another."""

from parity.explain.explanation import (
    Explanation,
    Match,
    brier_variants,
    concordance_variants,
    explain_brier,
    explain_concordance,
)

__all__ = ["Explanation", "Match", "brier_variants", "concordance_variants", "explain_brier", "explain_concordance"]
