"""Prediction error by cross-validation and the bootstrap, as `pec::pec` estimates it."""

from pyimpl.resampling.estimate import prediction_error
from pyimpl.resampling.result import PredictionError

__all__ = ["PredictionError", "prediction_error"]
