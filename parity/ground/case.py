"""A case: one computation to be done in both languages."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.errors import InputError

Array = NDArray[Any]  # not pyimpl's, since golden tests do without that package
Outputs = dict[str, Array]

LARGEST_SEED = 2**31 - 1


def checked_seed(seed: Any) -> int:
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or abs(int(seed)) > LARGEST_SEED:
        raise InputError(f"The seed must be a whole number that R's set.seed takes, below 2^31 in size, not {seed!r}.")
    return int(seed)


@dataclass(frozen=True, eq=False)
class Case:
    """`data` holds named data frames and arrays, and `arguments` values that JSON can hold.

    `seed` goes to `set.seed` just before the call, unless `state` gives all of `.Random.seed`.
    With `wanted`, a model need work out only those outputs.
    """

    name: str
    procedure: str
    data: Mapping[str, Any]
    arguments: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 1
    state: Array | None = None
    wanted: tuple[str, ...] | None = None

    def input_hash(self) -> str:
        """Stored in fixtures, so this recipe is part of their format."""
        data = {name: _fingerprint(value) for name, value in self.data.items()}
        inputs = [self.procedure, data, dict(self.arguments), self.seed if self.state is None else self.state.tolist()]
        return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


def _fingerprint(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return [[str(name), _fingerprint(column)] for name, column in value.items()]
    if isinstance(value.dtype, pd.CategoricalDtype):
        factor = pd.Categorical(value)
        return [[str(level) for level in factor.categories], bool(factor.ordered), _fingerprint(factor.codes)]
    numbers = np.asarray(value, np.float64)
    canonical = np.where(np.isnan(numbers), np.nan, numbers).astype("<f8")
    return [numbers.shape, hashlib.sha256(canonical.tobytes()).hexdigest()]
