"""R's default random number generator: `set.seed`, `runif` and `sample`.

Rules: docs/internals/r-random.md, "Seeding and uniforms".
"""

import secrets
from copy import deepcopy
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.random.bit_generator import ISeedSequence
from numpy.typing import ArrayLike

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.checks import MOST_ITEMS, count, is_beyond_floats, one_of, refuse_long_range, whole_number
from pyimpl.random import draws, weighted

_LARGEST_INTEGER = 2**31 - 1
_STATE_WORDS = 624
_KIND_CODES = {"Rejection": 10403, "Rounding": 403}
_REDRAW_POPULATION = 10**7

# set.seed takes steps 52 to 675 of x -> 69069 x + 1 (mod 2^32), each of which is linear in the seed.
_POWERS = np.cumprod(np.full(51 + _STATE_WORDS, 69069), dtype=np.uint32)
_MULTIPLIERS = _POWERS[-_STATE_WORDS:]
_OFFSETS = (1 + np.cumsum(_POWERS, dtype=np.uint32))[-_STATE_WORDS - 1 : -1]


class _Unseeded(ISeedSequence):
    """For a generator whose state is set next. numpy's own seeding takes longer than growing a small tree."""

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return [0] * n_words


class RRandom:
    """R's default random number generator, just after `set.seed(seed, sample.kind = sample_kind)`.

    Pass one as the `random_state` of several calls, and each draws what its counterpart in an R script draws.

    Parameters
    ----------
    seed : int, optional
        A whole number that R's integers can hold. The default is a random one.
    sample_kind : {"Rejection", "Rounding"}, default "Rejection"
        How `sample` turns uniform numbers into positions. Analyses made before R 3.6 need "Rounding".

    Attributes
    ----------
    seed : int
        The seed that was set last.
    sample_kind : str
        "Rejection" or "Rounding".
    random_seed : ndarray of shape (626,)
        The current state, as R shows it in `.Random.seed`.
    """

    def __init__(self, seed: int | None = None, sample_kind: str = "Rejection") -> None:
        self.sample_kind = str(sample_kind).capitalize()
        one_of("sample_kind", self.sample_kind, _KIND_CODES)
        self.set_seed(secrets.randbelow(_LARGEST_INTEGER) if seed is None else seed)

    def set_seed(self, seed: int) -> None:
        """Restart the stream, as R's `set.seed` does.

        Parameters
        ----------
        seed : int
            A whole number that R's integers can hold.
        """
        self.seed = whole_number("The seed", seed, -_LARGEST_INTEGER, _LARGEST_INTEGER)
        self.__dict__.pop("generator", None)

    def copy(self) -> "RRandom":
        """Make a stream that draws what this one would draw next, and leaves this one as it is.

        Returns
        -------
        RRandom
            The copy.
        """
        return deepcopy(self)

    @cached_property
    def generator(self) -> np.random.Generator:
        """The Mersenne Twister that holds the state. Its own methods do not give R's numbers.

        It is made on first use.
        """
        generator = np.random.Generator(np.random.MT19937(_Unseeded()))  # type: ignore[arg-type]
        key = np.uint32(self.seed % 2**32) * _MULTIPLIERS + _OFFSETS
        state: Any = {"key": key.tolist(), "pos": _STATE_WORDS}
        generator.bit_generator.state = {"bit_generator": "MT19937", "state": state}
        return generator

    @property
    def is_rounding(self) -> bool:
        """Whether `sample_kind` is "Rounding"."""
        return self.sample_kind == "Rounding"

    @property
    def random_seed(self) -> Ints:
        """The state as R shows it in `.Random.seed`. Assign one of R's to go on from there."""
        state = self.generator.bit_generator.state["state"]
        return np.array([_KIND_CODES[self.sample_kind], state["pos"], *state["key"].view(np.int32)], np.int64)

    @random_seed.setter
    def random_seed(self, state: Any) -> None:
        words, kinds = np.asarray(state), {code: kind for kind, code in _KIND_CODES.items()}
        if words.shape != (_STATE_WORDS + 2,) or words[0] not in kinds or not 0 <= words[1] <= _STATE_WORDS:
            raise ValueError("Give the 626 numbers of .Random.seed, under R's default Mersenne-Twister and Inversion.")
        self.sample_kind = kinds[int(words[0])]
        own: Any = {"key": (words[2:].astype(np.int64) % 2**32).tolist(), "pos": int(words[1])}
        self.generator.bit_generator.state = {"bit_generator": "MT19937", "state": own}

    def runif(self, n: float = 1, min: float = 0.0, max: float = 1.0) -> Floats:
        """Draw uniform numbers, as R's `runif` does.

        Parameters
        ----------
        n : int, default 1
            How many to draw, at most 50,000,000. As in R, any fraction is dropped.
        min : float, default 0
            The lower limit.
        max : float, default 1
            The upper limit. If it equals `min`, the stream does not advance.

        Returns
        -------
        ndarray of shape (n,)
            The numbers drawn.
        """
        n = count("n", n, 0, MOST_ITEMS)
        if is_beyond_floats(min) or is_beyond_floats(max):
            raise ValueError("runif needs limits that a double can hold.")
        if not -np.inf < min <= max < np.inf:
            raise ValueError(f"runif needs finite limits with min <= max, not {min} and {max}.")
        if min == max:  # R draws nothing
            return np.full(n, float(min))
        outputs: Array = self.generator.bit_generator.random_raw(n)
        return min + (max - min) * np.maximum(outputs * draws.UNIT, draws.SMALLEST_UNIFORM)

    def sample(
        self, x: ArrayLike, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
    ) -> Array:
        """Draw items at random, as R's `sample` does.

        Parameters
        ----------
        x : int or array-like
            The items. As in R, a single number means 1 to `x`, so subtract 1 from the result before indexing with it.
        size : int, optional
            How many to draw, at most 50,000,000. Any fraction is dropped. The default is as many as there are items.
        replace : bool, default False
            Whether an item can be drawn more than once.
        prob : array-like, optional
            A weight for each item. The weights need not sum to 1, and are equal by default.

        Returns
        -------
        ndarray of shape (size,)
            The items, in the order drawn.
        """
        refuse_long_range("x", x)
        items: Any = np.asarray(x)
        n = len(items) if items.ndim else _population(items.item())
        asked = n if size is None else size
        size = count("size", asked, 0, MOST_ITEMS)
        if size > n and (n == 0 or not replace):
            raise ValueError(f"Cannot take {size} of {n} items. Take fewer, or pass replace=True.")
        picked = np.empty(size, np.int64)
        rounding = self.is_rounding
        if prob is not None:
            weighted.sample(self.generator, rounding, prob, n, replace, picked)
        elif replace:
            draws.with_replacement(self.generator, rounding, n, picked)
        elif n > _REDRAW_POPULATION and asked <= n / 2:
            picked = self._distinct_by_redrawing(n, size)
        else:
            draws.without_replacement(self.generator, rounding, np.arange(n), picked)
        return np.asarray(items[picked]) if items.ndim else picked + 1

    def _distinct_by_redrawing(self, n: int, size: int) -> Ints:
        distinct = np.empty(0, np.int64)
        while len(distinct) < size:
            distinct = pd.unique(np.append(distinct, self.sample(n, size - len(distinct), replace=True)))
        return distinct - 1

    def __repr__(self) -> str:
        return f"RRandom({self.seed}, sample_kind={self.sample_kind!r})"


def _population(x: Any) -> int:
    """R drops a fraction here too, but not in the sampler that it keeps for large populations."""
    if isinstance(x, float) and 1 <= x <= _REDRAW_POPULATION:
        return int(x)
    return whole_number("x", x, 0, _LARGEST_INTEGER)


def as_stream(random_state: int | RRandom | None) -> RRandom:
    """The stream that an estimator's `random_state` stands for."""
    if isinstance(random_state, RRandom):
        return random_state
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        raise ValueError("numpy's generators do not give R's numbers. Pass an integer or an RRandom.")
    return RRandom(random_state)
