"""Python names for a script's results and data."""

import builtins
import itertools
import keyword
import re
import unicodedata
from collections.abc import Iterable

from parity.procedures.calls import Call
from parity.trace.records import one

_LONGEST = 30
_DATA_KEYWORDS = ("newdata", "data", "x")


class Names:
    """Gives out each name once. Case does not tell two files apart on every system, so it does not here."""

    def __init__(self, reserved: Iterable[str]) -> None:
        self._reserved = {*reserved, *dir(builtins), *keyword.kwlist}
        self._given: set[str] = set()

    def new(self, wanted: str) -> str:
        letters = "".join(each if f"_{each}".isidentifier() else " " for each in unicodedata.normalize("NFKC", wanted))
        stem = "_".join(letters.split())[:_LONGEST].strip("_") or "result"
        stem = stem if stem.isidentifier() else f"r_{stem}"
        first = f"{stem}_" if stem in self._reserved else stem
        choices = itertools.chain([first], (f"{stem}_{number}" for number in itertools.count(2)))
        name = next(each for each in choices if each.casefold() not in self._given)
        self._given.add(name.casefold())
        return name


def result_name(call: Call, model: str) -> str:
    """R's own, unless that holds only a part of a fit. `model` names the fit that the call uses."""
    target: str = one(call.origin, "target")
    if target and not (call.made and one(call.origin, "is_part")):
        return target
    if model and call.written.startswith(f"{model}."):  # cox.zph(cox)
        return call.written
    return f"{model} {call.written}" if model else f"{call.written} {'fit' if call.made else 'result'}"


def input_name(call: Call, role: str) -> str:
    """X_train for the predictors of rfsrc(y ~ ., train)."""
    words = list(call.origin.get("words", ()))
    keywords = list(call.origin.get("keywords", [""] * len(words)))
    named = [words[keywords.index(each)] for each in _DATA_KEYWORDS if each in keywords]
    unnamed = [word for word, name in zip(words, keywords, strict=True) if not name]
    # A fit is given a formula or a matrix and then its data. A later call is given the fit and then its data.
    data = [word for word in (*named, *unnamed[1:2] * bool(call.model or unnamed[:1] == ["~"])) if word]
    data += unnamed[:1] * bool(call.made and not call.model)
    side = re.fullmatch(r"([Xy])(_new)?", role)
    if not (side and data and data[0].strip("~. ")):
        return role
    return f"{side[1]} {re.sub(r'^[Xxy]([._]|$)', '', data[0])}"
