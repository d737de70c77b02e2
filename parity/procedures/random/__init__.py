"""R's random numbers."""

from parity.procedures.usage import Usage

USAGE: dict[str, Usage] = {}
