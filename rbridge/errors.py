"""The ways a call to R can go wrong."""

_LINES_SHOWN = 8


class RBridgeError(Exception):
    """R gave no answer. The message names the cause and the next step."""


class RSetupError(RBridgeError):
    """R could not be installed or started."""


class RError(RBridgeError):
    """The R code raised an error. The worker lives on."""


class RTimeoutError(RBridgeError):
    """R passed its deadline and was stopped."""


class RCrashError(RBridgeError):
    """R crashed or quit in the middle of a call."""


class RWarning(UserWarning):
    """A warning raised by R code."""


def last_words(console: str) -> str:
    """The end of a program's output, to follow a sentence that says that it failed."""
    lines = "".join(f"\n  {line[:200]}" for line in console.strip().splitlines()[-_LINES_SHOWN:] if line.strip())
    return lines and f" It last printed:{lines}"
