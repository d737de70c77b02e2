"""The statistical judge, for a model that has other random numbers than R's."""

from parity.equivalence.judge import Judgement, judge_statistically

__all__ = ["Judgement", "judge_statistically"]
