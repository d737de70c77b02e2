"""Labels as R's `factor` treats them: made into levels, and matched to levels."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from pyimpl.arrays import Ints
from pyimpl.frames import as_pandas, declared_factor

MOST_NUMBERED_CLASSES = 20
_DIGITS = 15


def r_text(label: Any) -> str:
    """R's `as.character`. A double has up to 15 digits, in the shorter of the two notations."""
    if isinstance(label, bool | np.bool_):
        return "TRUE" if label else "FALSE"
    if not isinstance(label, float | np.floating):
        return str(label)
    if np.isinf(label):
        return "Inf" if label > 0 else "-Inf"
    mantissa, exponent = f"{float(label) + 0.0:.{_DIGITS - 1}e}".split("e")
    decimals = mantissa.partition(".")[2].rstrip("0")
    scientific = f"{mantissa.rstrip('0').rstrip('.')}e{exponent}"
    fixed = f"{float(label) + 0.0:.{max(len(decimals) - int(exponent), 0)}f}"
    return fixed if len(fixed) <= len(scientific) else scientific


def _spellings(label: Any) -> list[str]:
    """R's first. pandas turns integers into floats beside a gap, so a whole number is spelt as either."""
    if isinstance(label, str):
        return [label]
    if isinstance(label, Real) and not isinstance(label, bool) and _is_short_and_whole(label):
        return [r_text(label), f"{float(label):.0f}", r_text(float(label)), str(label)]
    return [r_text(label), str(label)]


def _is_short_and_whole(number: Any) -> bool:
    return bool(abs(number) < 10**_DIGITS and number % 1 == 0)


def match_labels(labels: Iterable[Any], levels: Iterable[Any]) -> Ints:
    """The position of each label among the levels, or -1: by value, or failing that by how it is written."""
    by_value = {level: at for at, level in enumerate(levels)}
    by_text: dict[str, int] = {}

    def by_spelling(label: Any) -> int:
        if not by_text:
            spelt = [(rank, text, at) for level, at in by_value.items() for rank, text in enumerate(_spellings(level))]
            by_text.update((text, at) for _, text, at in sorted(spelt, reverse=True))
        return next((by_text[text] for text in _spellings(label) if text in by_text), -1)

    return np.array([by_value[label] if label in by_value else by_spelling(label) for label in labels], np.int64)


def factor(values: Any) -> pd.Categorical:
    """A categorical keeps its order of levels. Other labels are sorted, as R's `factor` does in the C locale."""
    values = as_pandas(values)
    if (declared := declared_factor(values)) is not None:
        return declared.copy()
    labels = pd.Categorical(values)
    levels: Any = labels.categories
    if levels.dtype.kind == "f" and np.isclose(levels[1:], levels[:-1], 10.0 ** (1 - _DIGITS), 0).any():
        # Numbers that R writes alike, such as 0.3 and 0.1 + 0.2, are one level.
        merged = pd.factorize(np.array([r_text(level) for level in levels]))[0]
        firsts = np.unique(merged, return_index=True)[1]
        return pd.Categorical.from_codes(np.append(merged, -1)[labels.codes], levels[firsts])
    return labels


def looks_like_a_measurement(values: "pd.Series[Any] | pd.Index[Any]") -> bool:
    """Numbers are taken for classes only if they are whole and few. A categorical never looks like one."""
    if values.dtype == object and pd.api.types.infer_dtype(values) == "decimal":
        values = values.dropna().astype(np.float64)
    if values.dtype.kind not in "fiu":
        return False
    distinct = np.asarray(values.dropna().unique())
    return len(distinct) > MOST_NUMBERED_CLASSES or bool((distinct != np.floor(distinct)).any())
