"""R's `tune` and `tune.nodesize`: small, quick forests at each setting, and the setting whose error is least.

Rules: docs/internals/forest-analyses.md, "Tuning".
"""

import math
import statistics
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyimpl.checks import DataWarning, count, real_number, refuse_long_range, whole_number
from pyimpl.forest.analyses.families import changed, fit_of, require_current_release
from pyimpl.forest.analyses.searches import Golden, Walk, first_least, gain
from pyimpl.random import RRandom, as_stream

_LARGEST_SEED = 2**31 - 1
_FEWEST_LEAVES = 2
Scores = dict[tuple[int, int], float]  # by node size and mtry


@dataclass(frozen=True, eq=False)
class Tuning:
    """The settings that were tried, and the best of them.

    Attributes
    ----------
    results : DataFrame
        A row for each setting, with its `nodesize`, `mtry` and `error`. It is R's `results`, or `err`.
    nodesize, mtry : int
        The first setting with the least error.
    forest : forest or None
        From `tune`, a forest fitted to all complete rows with that setting. It is R's `rf`.
    """

    results: pd.DataFrame
    nodesize: int
    mtry: int
    forest: Any = None


class _Trial(NamedTuple):
    error: float
    mean_leaves: float
    stream: RRandom  # as the trial left it


class Trials:
    """The rows to fit and to score, and R's stream, which is a copy since R restores its own afterwards."""

    def __init__(self, model: Any, X: Any, y: Any, sampsize: Any, exponent: float, **settings: Any) -> None:
        require_current_release(model, "Tuning")
        if model.bootstrap != "by.root" or model.case_wt is not None:
            raise ValueError("Tuning draws its own rows, so leave out bootstrap, samp and case_wt.")
        self.model, self.stream = model, as_stream(model.random_state).copy()
        if model.seed is None:
            self.seed = int(self.stream.sample(_LARGEST_SEED, 1)[0])
        else:
            self.seed = whole_number("seed", model.seed, -_LARGEST_SEED, _LARGEST_SEED)
            self.stream.set_seed(self.seed)
        # R finds the complete rows by fitting one leaf, which may draw among tied classes.
        stump = type(model)(1, nodedepth=0, splitrule="random", random_state=self.stream)
        self.fit = fit_of(stump.fit(X, y))
        self.X, self.y, n = self.fit.X, self.fit.y(imputed=False), len(self.fit.rows)
        self.p = self.X.shape[1]
        usual = round(min(0.632 * n, max(150, n**exponent)))
        self.sampsize = usual if sampsize is None else count("sampsize", sampsize, 1, _LARGEST_SEED, round)
        size = max(2, min(n, self.sampsize))
        self.largest_nodesize = max(10, size // 2)
        self.settings = settings | {"sampsize": size, "seed": None, "importance": None, "na_action": "omit"}
        self.settings["ntree"] = whole_number("ntree_try", settings["ntree"], 1)
        self._train, self._held_out = (self.X, self.y), None
        if 2 * size < n:
            held_out = self.stream.sample(n, size) - 1
            kept = np.setdiff1d(np.arange(n), held_out)
            self._train, self._held_out = ((self.X.iloc[rows], self.y[rows]) for rows in (kept, held_out))
        self._done: dict[tuple[int, int | None, int], _Trial] = {}

    def run(self, nodesize: int, mtry: int | None) -> _Trial:
        forest = changed(self.model, **self.settings, nodesize=nodesize, mtry=mtry, random_state=self.stream)
        with warnings.catch_warnings(action="ignore", category=DataWarning):  # the first fit has given them
            forest.fit(*self._train)
            errors = forest.prediction_error(*self._held_out) if self._held_out else forest.oob_error_
        known = [each for each in np.ravel(errors).tolist() if not math.isnan(each)]
        error = statistics.mean(known or [math.nan]) / self.fit.scale((self._held_out or self._train)[1])
        return _Trial(error, forest.leaf_counts_.mean(), self.stream.copy())

    def score(self, nodesize: int, mtry: int | None, seeds: list[int]) -> float:
        """The mean error from these seeds. The searches come back to a trial often, so each is run only once."""
        for seed in seeds:
            if (nodesize, mtry, seed) not in self._done:
                self.stream.set_seed(seed)
                self._done[nodesize, mtry, seed] = self.run(nodesize, mtry)
        self.stream = self._done[nodesize, mtry, seeds[-1]].stream.copy()
        return statistics.mean(self._done[nodesize, mtry, seed].error for seed in seeds)

    def of_pair(self, nodesize: int, mtry: int, n_replicates: int = 1) -> float:
        first = self.seed + 10007 * nodesize + 101 * mtry
        return self.score(nodesize, mtry, [(first + j) % _LARGEST_SEED or j for j in range(1, n_replicates + 1)])

    def nodesizes(self, given: Any, usual_limit: int) -> list[int]:
        refuse_long_range("nodesize_try", given)
        wanted = [*range(1, 10), *range(10, usual_limit + 1, 5)] if given is None else np.ravel(given).tolist()
        sizes = sorted({whole_number("Each of nodesize_try", each, 1) for each in wanted})
        if not (allowed := [each for each in sizes if each <= self.largest_nodesize]):
            raise ValueError(f"nodesize_try needs a size of at most {self.largest_nodesize}. Or raise sampsize.")
        return allowed


def tune_nodesize(trials: Trials, nodesize_try: Any, golden: Golden | None) -> Tuning:
    model = trials.model

    def score(nodesize: int, n_replicates: int = 1) -> float:
        seeds = (trials.seed + j for j in range(1, n_replicates + 1))
        return trials.score(nodesize, model.mtry, [each - _LARGEST_SEED * (each > _LARGEST_SEED) for each in seeds])

    if golden:
        scores = golden.scores(score, trials.largest_nodesize)
    else:
        scores = {size: score(size) for size in trials.nodesizes(nodesize_try, 150)}
    mtry = 1 if model.splitrule == "random" else min(int(model.mtry or model._default_mtry(trials.p)), trials.p)
    return _result({(size, mtry): error for size, error in scores.items()})


def tune(trials: Trials, mtry_start: Any, nodesize_try: Any, walk: Walk, golden: Golden | None, refit: bool) -> Tuning:
    half = (trials.p + trials.fit.N_OUTCOME_COLUMNS) / 2
    mtry = max(1, min(round(half if mtry_start is None else real_number("mtry_start", mtry_start, 0)), trials.p))
    scores = _in_turn(trials, mtry, walk, golden) if golden else _by_size(trials, mtry, nodesize_try, walk)
    return _result(scores, partial(_final_forest, trials) if refit else None)


def _by_size(trials: Trials, start: int, nodesize_try: Any, walk: Walk) -> Scores:
    scores: Scores = {}
    start = 1 if trials.model.splitrule == "random" else start
    for size in trials.nodesizes(nodesize_try, 100):
        first = trials.run(size, start)  # on the stream as the trial before left it
        if first.mean_leaves <= _FEWEST_LEAVES:
            break
        found = walk.scores(partial(trials.of_pair, size), start, first.error, trials.p)
        scores |= {(size, mtry): error for mtry, error in found.items()}
    if not scores:
        raise ValueError("Even the smallest node size gives trees of 2 leaves or fewer. Lower it, or give more rows.")
    return scores


def _in_turn(trials: Trials, mtry: int, walk: Walk, golden: Golden) -> Scores:
    """The best node size for this mtry, the best mtry for that size, and so on until it stops paying."""
    scores: Scores = {}
    least, strikes = math.inf, 0

    def of_size(size: int, n_replicates: int) -> float:
        return trials.of_pair(size, mtry, n_replicates)

    for _ in range(int(walk.max_iter)):
        by_size = golden.scores(of_size, trials.largest_nodesize)
        size = first_least(by_size)
        by_mtry = golden.scores(partial(trials.of_pair, size), trials.p)
        scores |= {(each, mtry): error for each, error in by_size.items()}
        scores |= {(size, each): error for each, error in by_mtry.items()}
        mtry = first_least(by_mtry)
        error = trials.of_pair(size, mtry, int(golden.reps_final))
        strikes = 0 if least == math.inf or gain(error, least) > walk.improve else strikes + 1
        if strikes >= max(walk.strikeout, 1):
            break
        least = min(least, error)
    return {setting: error for setting, error in scores.items() if not math.isnan(error)}


def _final_forest(trials: Trials, nodesize: int, mtry: int) -> Any:
    own = {name: trials.settings[name] for name in ("nsplit", "ntime", "seed")}
    own |= {"sampsize": trials.sampsize, "nodesize": nodesize, "mtry": mtry, "random_state": trials.stream}
    forest = changed(trials.model, **own, perf_type="misclass").fit(trials.X, trials.y)
    # Later calls on it draw from the user's stream, and fitting it again gives the same trees.
    return forest.set_params(seed=forest.seed_, random_state=trials.model.random_state)


def _result(scores: Scores, final: Callable[[int, int], Any] | None = None) -> Tuning:
    scores = dict(sorted(scores.items()))
    results = pd.DataFrame([(*key, error) for key, error in scores.items()], columns=["nodesize", "mtry", "error"])
    best = first_least(scores)
    return Tuning(results, *best, final(*best) if final else None)
