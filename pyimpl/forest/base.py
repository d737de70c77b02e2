"""What every estimator on the forest's grower shares: its seeds, its fit and its leaves."""

import functools
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, Generic, Self, TypeVar, cast

import numpy as np

from pyimpl.arrays import Ints
from pyimpl.checks import one_of, whole_number
from pyimpl.estimator import Estimator
from pyimpl.forest.arguments import refuse_other_rules
from pyimpl.forest.batches import Plan
from pyimpl.forest.ensemble import Ensemble
from pyimpl.forest.family import Family
from pyimpl.forest.layout import Limits
from pyimpl.forest.model import Forest
from pyimpl.forest.preparing import Cohort
from pyimpl.forest.releases import CURRENT, Release, Rules, release_named
from pyimpl.forest.route import SKIPPED
from pyimpl.forest.unsupported import refuse_unsupported
from pyimpl.random import RRandom, as_stream

FamilyT = TypeVar("FamilyT", bound=Family)
_LARGEST_SEED = 2**31 - 1


def seed_of_call(seed: int | None, stream: RRandom) -> int:
    if seed is not None and whole_number("seed", seed, -_LARGEST_SEED, _LARGEST_SEED) != 0:
        return -abs(int(seed))
    return -round(float(stream.runif(1, 1, 1e6)[0]))


@functools.cache
def _argument_names(estimator: Any) -> list[str]:
    return list(estimator._get_param_names())


class ForestEstimator(Estimator, ABC, Generic[FamilyT]):
    nodesize: int
    nodedepth: int | None
    r_defects: bool
    seed: int | None
    random_state: int | RRandom | None

    def __new__(cls, *args: Any, **arguments: Any) -> Self:
        cls._refuse(arguments)  # here, since scikit-learn wants no **keywords in __init__
        return cast(Self, super().__new__(cls))

    @classmethod
    def _refuse(cls, names: Iterable[str]) -> None:
        refuse_unsupported(name for name in names if name not in _argument_names(cls))

    def set_params(self, **params: Any) -> Self:
        """Change arguments of the model. Those arguments of `rfsrc` that are not supported are refused by name.

        Parameters
        ----------
        **params
            The new values, by argument name.

        Returns
        -------
        self
            This model.
        """
        self._refuse(params)
        super().set_params(**params)
        return self

    @abstractmethod
    def fit(self, X: Any, y: Any) -> Self: ...

    def _n_threads(self) -> int:
        return 1

    def _release(self) -> Release:
        return release_named(CURRENT)

    def _rules(self) -> Rules:
        return Rules()

    def _imputes(self) -> bool:
        return False

    def _limits(self, mtry: int, nsplit: int) -> Limits:
        return Limits(
            mtry=mtry,
            nodesize=whole_number("nodesize", self.nodesize, 1, 2**31),
            nodedepth=sys.maxsize if self.nodedepth is None else whole_number("nodedepth", self.nodedepth, 0, 2**31),
            nsplit=nsplit,
        )

    def _later_seed(self, seed: int | None) -> int:
        """For `predict` or `vimp`. With a number for `random_state`, each is the call that follows the fit."""
        return seed_of_call(seed, self._later_stream())

    def _later_stream(self) -> RRandom:
        stream = as_stream(self.random_state)
        if stream is not self.random_state:
            seed_of_call(self.seed, stream)
        return stream

    def _grow(self, cohort: Cohort, plan: Plan[FamilyT], stream: RRandom | None = None) -> Self:
        one_of("r_defects", self.r_defects, (True, False))
        plan = plan.by_rules(self._rules(), cohort.has_missing)
        refuse_other_rules(plan, cohort, self._release().version)
        seed = seed_of_call(self.seed, stream or as_stream(self.random_state))
        self._grown = Forest.grow(cohort, plan, seed, self._n_threads())
        self._family, self._leaf_family, self.seed_ = plan.family, cast(FamilyT, self._grown.leaf_family), seed
        self._note_inputs(cohort.predictors, cohort.kept_rows)
        return self

    @property
    def _forest(self) -> Forest:
        self._require_fit()
        return self._grown

    def _on_training_rows(self, out_of_bag: bool) -> Ensemble:
        return self._forest.on_training_rows(out_of_bag, self._n_threads())

    def _ensemble(self, X: Any, seed: int | None = None) -> Ensemble:
        if self._imputes():
            return self._forest.on_new_rows(X, self._later_seed(seed), self._n_threads(), self.r_defects)
        ensemble = self._forest.on_new_rows(X, None, self._n_threads(), self.r_defects)
        if isinstance(self.random_state, RRandom) and not seed:
            self.random_state.runif()  # R's predict draws a seed, whether or not it has a use for one
        return ensemble

    def _leaves(self, ensemble: Ensemble) -> Ints:
        reached = ensemble.leaves()
        return np.where(reached == SKIPPED, 0, self._forest.leaf_numbers()[reached])

    @property
    def leaf_counts_(self) -> Ints:
        """R's `leaf.count`: the number of leaves in each tree."""
        return np.asarray((np.diff(self._forest.trees.roots) + 1) // 2)
