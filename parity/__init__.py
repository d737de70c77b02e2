"""Judges Python's results against R's: cases, engines, verdicts and their views."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from parity.comparing.comparison import compare

__all__ = ["compare"]


def __getattr__(name: str) -> Any:
    """Importing on first use keeps numpy out of `parity --help` and of pytest's start."""
    if name != "compare":
        raise AttributeError(f"module 'parity' has no attribute {name!r}")
    from parity.comparing.comparison import compare

    return compare
