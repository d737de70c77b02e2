"""The built-in cases, named procedure/data/variant."""

import functools
from collections.abc import Sequence
from fnmatch import fnmatchcase

from parity.errors import InputError
from parity.ground.case import Case
from parity.procedures.usage import modules_named


@functools.cache
def all_cases() -> tuple[Case, ...]:
    return tuple(case for module in modules_named("cases") for case in module.cases())


def select(pattern: str = "", among: Sequence[Case] = ()) -> list[Case]:
    """The case of that name, or else those whose names contain the pattern in any letter case.

    They are taken from the built-in cases, unless `among` gives others.
    """
    cases = among or all_cases()
    named = [case for case in cases if case.name == pattern]
    matching = named or [case for case in cases if fnmatchcase(case.name.lower(), f"*{pattern.lower()}*")]
    if not matching:
        raise InputError(
            f"No case matches {pattern!r}. Names look like forest/veteran/default; try a data set, or one of "
            f"{', '.join(dict.fromkeys(case.procedure for case in cases))}."
        )
    return matching
