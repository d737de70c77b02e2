"""Resampled prediction error."""

from parity.procedures.usage import Usage

USAGE: dict[str, Usage] = {}
