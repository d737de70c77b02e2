"""pec's ways of splitting the rows, drawn from R's stream in pec's order.

Rules: docs/internals/pec.md, "Splitting the rows".
"""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from pyimpl.arrays import Floats, Ints
from pyimpl.checks import count, require_memory, whole_number
from pyimpl.random import RRandom

_SEEDS_FOR_FITS = 10**6
_SPELLINGS = {
    "none": "none|noplan",
    "cv": r"cv\d{1,18}",
    "loocv": "loocv",
    "BootCv": "boot|bootcv|bootstrap|outofbag",
    "Boot632": r"(boot)?\.?632",
    "Boot632plus": r"(boot)?\.?632(plus|\+)",
}


@dataclass(frozen=True)
class Splits:
    """`B` repeats of a `method` on `n` rows: into `folds`, or with `M` rows for training."""

    method: str
    n: int
    B: int
    M: int
    folds: int = 0

    @classmethod
    def named(cls, split_method: str, n: int, B: int | None, M: float | None) -> Self:
        text = str(split_method).lower()
        method = next((method for method, pattern in _SPELLINGS.items() if re.fullmatch(pattern, text)), None)
        if method is None:  # pec would go on without resampling
            raise ValueError(
                f"There is no split_method {split_method!r}. "
                "Use 'none', 'cv10' (or another number of folds), 'loocv', 'BootCv', 'Boot632' or 'Boot632plus'."
            )
        size = n if M is None else count("M", M, 1, n)
        if method == "none":
            return cls(method, n, 0, size)
        repeats = None if B is None else whole_number("B", B, 1, _SEEDS_FOR_FITS)
        if repeats and method != "loocv":
            n_drawn = size if method.startswith("Boot") else n
            require_memory(8 * repeats * n_drawn, n, f"The draws of B={repeats:,} resamples", "Lower B.")
        if method.startswith("Boot"):
            return cls(method, n, repeats or 100, size)
        folds = n - 1 if method == "loocv" else whole_number("The number of folds", int(text[2:]), 2, n)
        if folds == n - 1:  # which pec takes to mean one row in each fold
            return cls("loocv", n, 1, size, n)
        return cls(method, n, repeats or 1, size, folds)

    @property
    def is_bootstrap(self) -> bool:
        return self.method.startswith("Boot")

    def draw(self, stream: RRandom) -> list[Ints]:
        """For each repeat, the training rows of a bootstrap sample or else the fold of every row."""
        if self.is_bootstrap:
            return [np.sort(stream.sample(self.n, self.M, replace=self.n == self.M)) - 1 for _ in range(self.B)]
        if self.method == "loocv":
            return [np.arange(self.n)]
        return [stream.sample(np.arange(self.n) % self.folds) for _ in range(self.B)]

    def combined(self, apparent: Floats, resampled: Floats | None, no_information: Floats | None) -> Floats:
        """The estimate that the method stands for."""
        if resampled is None:
            return apparent
        if no_information is None:
            return 0.368 * apparent + 0.632 * resampled if self.method == "Boot632" else resampled
        capped = np.minimum(resampled, no_information)
        overfit = np.divide(
            capped - apparent, no_information - apparent, np.zeros(len(capped)), where=capped > apparent
        )
        weight = 0.632 / (1 - 0.368 * overfit)
        return np.asarray((1 - weight) * apparent + weight * capped)

    def draw_seeds(self, stream: RRandom) -> list[int]:
        """What pec passes to `set.seed` before each bootstrap fit."""
        return [int(seed) for seed in stream.sample(_SEEDS_FOR_FITS, self.B)]
