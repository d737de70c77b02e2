"""Prediction error and concordance by cross-validation and the bootstrap, as pec estimates them."""

from pyimpl.resampling.concordance import ConcordanceCurve, cindex
from pyimpl.resampling.estimate import prediction_error
from pyimpl.resampling.result import PredictionError

__all__ = ["ConcordanceCurve", "PredictionError", "cindex", "prediction_error"]
