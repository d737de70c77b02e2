"""--set NAME=VALUE: a procedure's arguments, in R's spelling or Python's."""

import difflib
import re
from argparse import ArgumentParser
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from parity.errors import InputError

_CONSTANTS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "NULL": None}
_CONSTANTS |= {"True": True, "true": True, "False": False, "false": False, "None": None}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?L?")
_VECTOR = re.compile(r"c\((.*)\)")


def add_settings(command: ArgumentParser, example: str = "ntree=100") -> None:
    """`options.settings` then holds the texts for `parse_settings`."""
    purpose = f"an argument of R's call, such as {example}; may be repeated"
    command.add_argument("--set", dest="settings", action="append", default=[], metavar="NAME=VALUE", help=purpose)


def parse_settings(texts: Iterable[str], known: Collection[str]) -> dict[str, Any]:
    """Names become those of `known`. A NULL is kept as None, which stands for the default."""
    settings = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value):
            raise InputError(f"--set {text} needs the form NAME=VALUE.")
        settings[name] = _value(value)
    return known_settings(settings, known)


def known_settings(settings: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """bag.frac and tiedPredictionsIn are bag_frac and tied_predictions_in. Any name not `known` is refused."""
    by_letters = {_letters(name): name for name in known}
    for name in settings:
        if _letters(name) not in by_letters:
            if "ntime" in known:
                _refuse_if_rfsrc_has(name)
            close = difflib.get_close_matches(name, known, n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            choices = f"Choose from {', '.join(known)}." if known else "This procedure has none."
            raise InputError(f"There is no argument {name!r}.{hint} {choices}")
    return {by_letters[_letters(name)]: value for name, value in settings.items()}


def _refuse_if_rfsrc_has(name: str) -> None:
    from pyimpl.forest.unsupported import refuse_unsupported  # loads numba, which --help does without

    try:
        refuse_unsupported([name])
    except ValueError as error:
        raise InputError(str(error)) from None


def _letters(name: str) -> str:
    return re.sub(r"[._-]", "", name).lower()


def _value(text: str) -> Any:
    if vector := _VECTOR.fullmatch(text):
        return [_value(part.strip()) for part in vector[1].split(",")]
    if _NUMBER.fullmatch(text):
        number = float(text.removesuffix("L"))
        return int(number) if number.is_integer() and abs(number) < 2**31 else number
    return _CONSTANTS.get(text, text.strip("\"'"))
