"""randomForestSRC's follow-on functions, on forests of every family."""

from parity.procedures.usage import Usage

USAGE: dict[str, Usage] = {}
