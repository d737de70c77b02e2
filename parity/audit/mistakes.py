"""The mistakes in a claims file. Reading goes on past one, so that many are reported at once."""

import difflib
from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import ValidationError

from parity.audit.claim import Entry

_MOST_MISTAKES = 10
_LONGEST_MISTAKE = 1000
_Entry = TypeVar("_Entry", bound=Entry)


class Mistakes(list[str]):
    @property
    def are_too_many(self) -> bool:
        return len(self) > _MOST_MISTAKES

    def shown(self) -> list[str]:
        return [mistake[:_LONGEST_MISTAKE] for mistake in self[:_MOST_MISTAKES]] + ["and more"] * self.are_too_many

    def entry(self, kind: type[_Entry], keys: dict[str, Any], label: str, excused: Sequence[str] = ()) -> _Entry | None:
        if self.are_too_many:
            return None
        try:
            return kind.model_validate(keys)
        except ValidationError as error:
            errors = [each for each in error.errors() if not set(each["loc"][:1]) & set(excused)]
            # A value that may be of several types fails once for each.
            by_place = {_place(label, each["loc"]): each for each in errors[: 10 * _MOST_MISTAKES]}
            self.extend(f"{place}: {_problem(each, kind)}" for place, each in by_place.items())
            return None


def _place(label: str, location: tuple[Any, ...]) -> str:
    if location[:1] == ("steps",) and len(location) > 1:
        label, location = f"{label}, step {location[1] + 1}", location[3:]
    return f"{label}, key {location[0]!r}" if location else label


def _problem(error: Any, kind: type[Entry]) -> str:
    if error["type"] == "missing":
        return "it is needed."
    if error["type"] != "extra_forbidden":
        return str(error["msg"]).removeprefix("Value error, ").removesuffix(".") + "."
    if len(error["loc"]) > 1:
        return "this step has no such key."
    close = difflib.get_close_matches(str(error["loc"][0]).lower(), kind.model_fields, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(kind.model_fields)}."
    return f"there is no such key. {hint}"
