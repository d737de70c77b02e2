"""Whether figures that each lie among the seeds' are also like those of any one seed.

The seeds' figures form a cloud. The stated ones form a region, since they are rounded and may leave much unsaid.
They fit if that region meets the cloud's normal prediction ellipsoid. A classification table is placed by its cells,
in which its rates are linear conditions: rates themselves are tied along curves that no ellipsoid follows.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import linalg, optimize, stats

from parity.audit.classification import CELLS, COUNTS, RATES
from parity.audit.relations import Run, Spans
from pyimpl.arrays import Floats

_COVERAGE = 0.995
_FLAT = 1e-7  # of a standard deviation: a direction in which the seeds differ less than this is an identity
_KAPPA_ROUNDS = 4


class Cloud:
    """Each seed is a row, and each number that the figures depend on is a column."""

    def __init__(self, spans: Spans, runs: Sequence[Run]) -> None:
        self._spans = spans
        self._tables = {place for place, _ in spans if "tp" in runs[0][place]}
        lengths = {(place, cell): 1 for place in sorted(self._tables) for cell in CELLS}
        lengths |= {key: len(own) for key, own in spans.items() if key[0] not in self._tables}
        self._columns = [(*key, at) for key, length in lengths.items() for at in range(length)]
        alike = [run for run in runs if all(len(run[place][name]) == n for (place, name), n in lengths.items())]
        points = np.array([[run[place][name][at] for place, name, at in self._columns] for run in alike], np.float64)
        points = points.reshape(-1, len(self._columns))
        points = points[np.isfinite(points).all(axis=1)]
        self.n_seeds, self.has_enough_seeds = len(points), False
        if len(points) < 2:
            return
        self._mean, spread = points.mean(axis=0), points.std(axis=0)
        self._scale = np.where(spread > _FLAT * np.abs(self._mean), spread, 1 + np.abs(self._mean))
        root = math.sqrt(len(points) - 1)
        left, singular, right = np.linalg.svd((points - self._mean) / self._scale / root, full_matrices=False)
        rank = int(np.count_nonzero(singular > _FLAT))
        # A point is mean + axes @ z, and the length of z is its Mahalanobis distance.
        self._axes = (right[:rank].T * singular[:rank]) * self._scale[:, np.newaxis]
        self._seeds = left[:, :rank] * root
        self.has_enough_seeds = len(points) >= 2 * rank + 4

    def objection(self) -> str | None:
        """Why the figures are unlike the seeds', if they are and there are seeds enough to say so."""
        if not self.has_enough_seeds:
            return None
        distance, point = self._nearest(None)
        for _ in range(_KAPPA_ROUNDS * any(name == "kappa" for _, name in self._spans)):
            if not math.isfinite(distance) or not math.isfinite((nearer := self._nearest(point))[0]):
                break
            distance, point = nearer
        if not math.isfinite(distance):
            return f"they break a tie between figures that holds with all {self.n_seeds:,} seeds"
        if distance <= (allowed := self._allowed(point)):
            return None
        return (
            f"together they are {distance:.1f} standard deviations from the centre of {self.n_seeds:,} seeds "
            f"(Mahalanobis distance), where {allowed:.1f} is allowed"
        )

    def _allowed(self, point: Floats) -> float:
        """Hotelling's bound in the directions that the figures speak of, widened to hold every seed seen."""
        normals = np.array([weights for weights, _ in self._conditions(point, central=True)]) @ self._axes
        sizes = np.linalg.norm(normals, axis=1, keepdims=True)
        if not (normals := (normals / np.maximum(sizes, _FLAT))[sizes[:, 0] > _FLAT]).size:
            return math.inf
        directions = linalg.orth(normals.T, _FLAT)
        n, p = self.n_seeds, directions.shape[1]
        if p == 1:  # nothing is joint, and each figure has been judged alone
            return math.inf
        bound = p * (n - 1) * (n + 1) / (n * (n - p)) * stats.f.ppf(_COVERAGE, p, n - p)
        return max(math.sqrt(bound), float(np.linalg.norm(self._seeds @ directions, axis=1).max()) + _FLAT)

    def _nearest(self, near: Floats | None) -> tuple[float, Floats]:
        """The point of the region that is nearest the centre: least distance, as non-negative least squares."""
        conditions = [*self._conditions(near), *((self._sum(at, [cell]), 0.0) for at in self._tables for cell in CELLS)]
        weights, least = (np.array(part) for part in zip(*conditions, strict=True))
        size = np.maximum(np.linalg.norm(weights * self._scale, axis=1), _FLAT)
        system = np.vstack([(weights @ self._axes).T / size, (least - weights @ self._mean) / size - 10 * _FLAT])
        target = np.eye(len(system))[-1]
        solution, misfit = optimize.nnls(system, target, maxiter=100 * len(least))
        if misfit < 1e-4:
            return math.inf, self._mean
        residual = system @ solution - target
        z = residual[:-1] / misfit**2
        return float(np.linalg.norm(z)), self._mean + self._axes @ z

    def _conditions(self, near: Floats | None, central: bool = False) -> Iterator[tuple[Floats, float]]:
        """Each is weights @ point >= least. Kappa is taken as linear `near` a point, and left out without one."""
        for (place, name), own in self._spans.items():
            for at, (low, high) in enumerate(own):
                for sign, end in [(1, (low + high) / 2)] if central else [(1, low), (-1, high)]:
                    if name != "kappa" or near is not None:
                        weights, least = self._at_least(place, name, at, float(end), near)
                        yield sign * weights, sign * least

    def _at_least(self, place: int, name: str, at: int, bound: float, near: Any) -> tuple[Floats, float]:
        if place not in self._tables:
            return np.array([column == (place, name, at) for column in self._columns], np.float64), bound
        if name in COUNTS:
            return self._sum(place, COUNTS[name]), bound
        if name in RATES:
            return self._sum(place, RATES[name][0]) - bound * self._sum(place, RATES[name][1]), 0.0
        tp, fp, fn, tn = (self._sum(place, [cell]) for cell in CELLS)
        above, below = (
            2 * (np.outer(tp, tn) - np.outer(fp, fn)),
            np.outer(tp + fp, fp + tn) + np.outer(tp + fn, fn + tn),
        )
        form = above - bound * below
        return (form + form.T) @ near, float(near @ form @ near)

    def _sum(self, place: int, cells: Sequence[str]) -> Floats:
        return np.array([at == place and name in cells for at, name, _ in self._columns], np.float64)
