"""The statistical judge, for a model that has other random numbers than R's."""

from parity.comparing.statistical.judge import Judgement, judge_statistically

__all__ = ["Judgement", "judge_statistically"]
