"""Which build of randomForestSRC gives a paper's figures, and whether that could be a coincidence."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from parity.audit.builds import Build
from parity.audit.claim import Audit
from parity.audit.results import ResultClaim
from parity.ground.case import Outputs
from pyimpl.forest.releases import CURRENT

_MOST_CHANCE = 0.2

# One run's figures for each claim.
Figures = Sequence[Outputs]


class Search(NamedTuple):
    build: Build | None = None
    notes: tuple[str, ...] = ()
    may_be_chance: bool = False

    def settled(self, finding: Audit) -> Audit:
        return Audit.CANNOT_BE_CHECKED if self.may_be_chance and finding.agrees else finding


def gives_all(claims: Sequence[ResultClaim], figures: Figures) -> bool:
    pairs = zip(claims, figures, strict=True)
    return all(claim.stated.keys() <= own.keys() and claim.set_against([own]).finding.agrees for claim, own in pairs)


def search_builds(
    claims: Sequence[ResultClaim], today: Figures, runs: Mapping[Build, Sequence[Figures]], is_stated: bool
) -> Search:
    """Takes the latest build that gives every figure. One that gives only some would fit too often by chance.

    A build has a run for each way of sampling. If the release `is_stated`, only its own builds are among the `runs`.
    """
    fitting = [build for build, own in runs.items() if any(gives_all(claims, figures) for figures in own)]
    if not runs or (is_stated and not fitting):
        return Search()
    if is_stated:
        return Search(fitting[0], (f"Run as {fitting[0]}.",))
    tried = f"{len(runs)} earlier build{'s' * (len(runs) > 1)}"
    if not fitting:
        return Search(None, (f"None of the {tried} of randomForestSRC gives all the figures.",))
    others = f"; these fit too: {'; '.join(map(str, fitting[1:]))}" if fitting[1:] else ", and no other fits"
    notes = [f"Given by {fitting[0]}, and not by {CURRENT}. {tried} tried{others}."]
    chance = chance_of_a_fit(claims, [today, *(figures for own in runs.values() for figures in own)])
    if chance >= 0.01:
        notes.append(f"Wrong figures with so few digits would fit one of them up to {chance:.0%} of the time.")
    if chance > _MOST_CHANCE:
        notes.append("That proves nothing. Give the release as version, or more digits or figures of the same run.")
    return Search(fitting[0], tuple(notes), chance > _MOST_CHANCE)


def chance_of_a_fit(claims: Sequence[ResultClaim], runs: Sequence[Figures]) -> float:
    """That some run gives figures which lie in the middle of what the runs give, at the digits stated.

    The runs are taken as draws from a normal distribution, so two figures that say the same thing count as one. A
    ranking counts for nothing.
    """
    columns = [
        [_number(figures[place], name, at) / float(figure.high - figure.low) for figures in runs]
        for place, claim in enumerate(claims)
        for name, stated in claim.stated.items()
        for at, figure in enumerate(stated if name != "top" else ())
    ]
    values = np.array(columns).reshape(-1, len(runs)).T
    distinct = np.unique(values[np.isfinite(values).all(axis=1)], axis=0)
    if len(distinct) < 2:
        return 1.0
    spreads = np.linalg.svd(distinct - distinct.mean(axis=0), compute_uv=False) / np.sqrt(len(distinct) - 1)
    of_one = np.exp(-np.log1p(2 * np.pi * spreads**2).sum() / 2)
    return float(1 - (1 - of_one) ** (len(distinct) - 1))


def _number(figures: Outputs, name: str, at: int) -> float:
    return float(figures[name][at]) if at < len(figures.get(name, ())) else np.nan
