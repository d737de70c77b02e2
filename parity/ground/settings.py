"""--set NAME=VALUE: a procedure's arguments, in R's spelling or Python's."""

import difflib
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from parity.errors import InputError

_CONSTANTS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "NULL": None}
_CONSTANTS |= {"True": True, "true": True, "False": False, "false": False, "None": None}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?L?")
_VECTOR = re.compile(r"c\((.*)\)")


def parse_settings(texts: Iterable[str]) -> dict[str, Any]:
    """A NULL is kept as None, which stands for the default."""
    settings = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value):
            raise InputError(f"--set {text} needs the form NAME=VALUE.")
        settings[name] = _value(value)
    return settings


def known_settings(
    settings: Mapping[str, Any], known: Collection[str], refuse: Callable[[list[str]], None] | None = None
) -> dict[str, Any]:
    """bag.frac and tiedPredictionsIn are bag_frac and tied_predictions_in. Any name not `known` is refused.

    `refuse` raises a ValueError of its own for the arguments that R has and pyimpl lacks.
    """
    by_letters = {_letters(name): name for name in known}
    for name in settings:
        if _letters(name) not in by_letters:
            try:
                if refuse:
                    refuse([name])
            except ValueError as error:
                raise InputError(str(error)) from None
            close = difflib.get_close_matches(name, known, n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            choices = f"Choose from {', '.join(known)}." if known else "This procedure has none."
            raise InputError(f"There is no argument {name!r}.{hint} {choices}")
    return {by_letters[_letters(name)]: value for name, value in settings.items()}


def _letters(name: str) -> str:
    return re.sub(r"[._-]", "", name).lower()


def _value(text: str) -> Any:
    if vector := _VECTOR.fullmatch(text):
        return [_value(part.strip()) for part in vector[1].split(",")]
    if _NUMBER.fullmatch(text):
        number = float(text.removesuffix("L"))
        return int(number) if number.is_integer() and abs(number) < 2**31 else number
    return _CONSTANTS.get(text, text.strip("\"'"))
