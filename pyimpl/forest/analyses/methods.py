"""R's follow-on functions, as methods of a forest."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from pyimpl.arrays import Floats
from pyimpl.checks import one_of
from pyimpl.forest.analyses import tuning
from pyimpl.forest.analyses.effects import PartialEffect, partial_effects
from pyimpl.forest.analyses.families import fit_of
from pyimpl.forest.analyses.partial import Quantity, partial
from pyimpl.forest.analyses.searches import Golden, Walk
from pyimpl.forest.analyses.selection import Selection, forest_for_selection, select
from pyimpl.forest.analyses.subsampling import Subsample, subsample
from pyimpl.forest.analyses.summary import ForestSummary, summarise
from pyimpl.forest.analyses.tuning import Trials, Tuning


class Analyses:
    def summary(self) -> ForestSummary:
        """Give the figures that R prints for a forest. It draws no random numbers.

        Returns
        -------
        ForestSummary
            The settings in effect and the out-of-bag scores. Print it to see them all.
        """
        return summarise(fit_of(self))

    def partial(
        self,
        xvar: Any,
        values: Any,
        *,
        type: str | None = None,
        times: ArrayLike | None = None,
        fixed: Mapping[Any, Any] | None = None,
        target: Any = None,
        oob: bool = True,
        granule: bool = False,
        seed: int | None = None,
    ) -> Floats:
        """Set a predictor to each value in every training row, and average the predictions.

        This is R's `partial` followed by `get.partial.plot.data`.

        Parameters
        ----------
        xvar : str
            The predictor's name. The columns of an array are named x0, x1, and so on.
        values : array-like
            Its values, or a factor's labels. The result is in their order, whereas R sorts them.
        type : str, optional
            What to predict: "mort", "surv" or "chf" for survival, and "years.lost", "cif" or "chf" for competing risks.
            The default is the first of these, or the second if `times` is given.
        times : array-like, optional
            The times at which a curve is read. The default is `unique_times_`.
        fixed : dict, optional
            A value for each of some further predictors. They are R's `partial.xvar2` and `partial.values2`.
        target : optional
            The code of one cause or the label of one class. By default all are given, whereas R gives the first.
        oob : bool, default=True
            Whether each row is predicted only by the trees that left it out.
        granule : bool, default=False
            Whether to give each training row's prediction, on a new first axis, instead of their mean.
        seed : int, optional
            The `seed` of R's `partial`. It changes no result, but without it the call draws one random number.

        Returns
        -------
        ndarray of shape (n_values,)
            The mean predictions. A curve adds an axis of times. Without `target`, a last axis is for `causes_` or
            `classes_`.
        """
        fit = fit_of(self)
        result = partial(Quantity.read(fit, type, times, oob), xvar, values, fixed, target, granule)
        fit.model._later_seed(seed)
        return result

    def partial_effects(
        self,
        xvar_names: Sequence[Any] | None = None,
        *,
        type: str | None = None,
        time: float | None = None,
        target: Any = None,
        npts: int = 25,
        granule: int = 5,
        nvar: int | None = None,
        sorted: bool = True,
        subset: ArrayLike | None = None,
    ) -> dict[Any, PartialEffect]:
        """Work out what R's `plot.variable(partial=TRUE)` draws. `pyimpl.plots.plot_partial` draws it here.

        Parameters
        ----------
        xvar_names : sequence, optional
            The predictors. The default is all of them.
        type : str, optional
            As for `partial`. A survival forest also has "rel.freq", which is mortality over the number of rows.
        time : float, optional
            The time at which a curve is read. The default is the median of `unique_times_`.
        target : optional
            The code of a cause or the label of a class. The default is the first cause, or the first of `levels_`.
        npts : int, default=25
            The most values of a numeric predictor to use. They are evenly spaced among its distinct values.
        granule : int, default=5
            A predictor with at most this many values is treated like a factor.
        nvar : int, optional
            Keep only this many predictors.
        sorted : bool, default=True
            Whether the most important come first, if the forest was fitted with `importance`.
        subset : array-like of bool, optional
            The training rows to average over.

        Returns
        -------
        dict
            A `PartialEffect` for each predictor, by name.
        """
        return partial_effects(fit_of(self), xvar_names, type, time, target, npts, granule, nvar, sorted, subset)

    def subsample(
        self,
        B: int = 100,
        *,
        block_size: int = 1,
        importance: str | bool = "anti",
        subratio: float | None = None,
        stratify: bool = True,
        **unsupported: Any,
    ) -> Subsample:
        """Measure importance again on many small subsamples of the rows, as R's `subsample` does.

        Parameters
        ----------
        B : int, default=100
            The number of subsamples, each of which gets a whole forest.
        block_size : int, default=1
            As for `vimp`. As in R, a forest that was fitted with `importance` keeps its own.
        importance : {"anti", "permute", "random"} or True, default="anti"
            Likewise.
        subratio : float, optional
            The share of the rows in a subsample. The default is 1/e, times the root of 1,000/n above 1,000 rows.
        stratify : bool, default=True
            Whether each status or class keeps its share of the rows.
        **unsupported
            R's `bootstrap`, `joint` and `performance` are refused.

        Returns
        -------
        Subsample
            The importances. Its method `intervals` gives standard errors and confidence intervals.
        """
        if unsupported:
            raise ValueError(f"subsample does not support {', '.join(unsupported)}. Leave it out.")
        return subsample(fit_of(self), B, block_size, importance, subratio, stratify)

    def var_select(
        self,
        X: Any = None,
        y: Any = None,
        *,
        method: str = "md",
        conservative: str = "medium",
        always_use: Sequence[Any] | None = None,
        ntree: int = 1000,
        mtry: int | None = None,
        nodesize: int = 2,
    ) -> Selection:
        """Select predictors by minimal depth, as `var.select` did before randomForestSRC 3.4.0.

        Parameters
        ----------
        X, y : optional
            Data as for `fit`. If they are given, a copy of this forest is grown on them with importance, and for
            competing risks with `cause=1` by default. Otherwise this forest is used as it was fitted.
        method : {"md"}, default="md"
            Variable hunting, which was "vh" or "vh.vimp", is not supported.
        conservative : {"medium", "low", "high"}, default="medium"
            "medium" and "high" use the two thresholds of `minimal_depth`. "low" adds a standard error to the first.
        always_use : sequence, optional
            Predictors to select whatever their depth.
        ntree, mtry, nodesize : int
            The settings of the forest that is grown on `X` and `y`, which replace this forest's. By default `mtry` is a
            third of the number of columns, counting those of the outcome, rounded up.

        Returns
        -------
        Selection
            The predictors selected, every predictor's depth, and the threshold.
        """
        if method in ("vh", "vh.vimp"):
            raise ValueError(f"Variable hunting (method={method!r}) is not supported. Use method='md'.")
        one_of("method", method, ("md",))
        one_of("conservative", conservative, ("medium", "low", "high"))
        if (X is None) != (y is None):
            raise ValueError("Give both X and y to grow a forest for the selection, or neither to use this one.")
        forest = self if X is None else forest_for_selection(self, X, y, ntree, mtry, nodesize)
        return select(fit_of(forest), conservative, always_use)

    def tune_nodesize(
        self,
        X: Any,
        y: Any,
        *,
        nodesize_try: ArrayLike | None = None,
        ntree_try: int = 100,
        sampsize: float | None = None,
        nsplit: int = 1,
        ntime: int | ArrayLike | None = 50,
        method: str = "grid",
        final_window: int = 5,
        reps_initial: int = 2,
        reps_final: int = 3,
        max_iter: int = 50,
    ) -> Tuning:
        """Find the node size with the least error, as R's `tune.nodesize` does.

        The trials take this forest's other arguments, and its `seed` is R's. Neither it nor its stream is changed.

        Parameters
        ----------
        X, y
            Data as for `fit`. Incomplete rows are dropped.
        nodesize_try : array-like, optional
            The sizes for "grid". The default is 1 to 9, and 10 to 150 in fives. A size is left out if it is above both
            10 and half of `sampsize`.
        ntree_try : int, default=100
            The number of trees in a trial.
        sampsize : float, optional
            The rows for each tree. The default is the larger of 150 and n to the power 0.8, but at most 0.632 n. If it
            is under half of n, as many rows are held out to score the trials. Otherwise they are scored out of bag.
        nsplit, ntime : default=1 and 50
            The settings of the trials, which replace this forest's.
        method : {"grid", "golden"}, default="grid"
            Whether to try every size in `nodesize_try`, or to make a golden-section search.
        final_window, max_iter : int, default=5 and 50
            That search ends when its range is this narrow, or after this many steps.
        reps_initial, reps_final : int, default=2 and 3
            The number of trials for each size while it searches, and for those that it ends with.

        Returns
        -------
        Tuning
            The error of each size, and the best.
        """
        golden = _golden(method, final_window, reps_initial, reps_final, max_iter)
        trials = Trials(self, X, y, sampsize, 0.8, ntree=ntree_try, nsplit=nsplit, ntime=ntime)
        return tuning.tune_nodesize(trials, nodesize_try, golden)

    def tune(
        self,
        X: Any,
        y: Any,
        *,
        mtry_start: float | None = None,
        nodesize_try: ArrayLike | None = None,
        ntree_try: int = 100,
        sampsize: float | None = None,
        nsplit: int = 1,
        ntime: int | ArrayLike | None = 50,
        step_factor: float = 1.25,
        improve: float = 1e-3,
        strikeout: int = 3,
        max_iter: int = 25,
        method: str = "grid",
        final_window: int = 5,
        reps_initial: int = 2,
        reps_final: int = 3,
        do_best: bool = True,
    ) -> Tuning:
        """Find the node size and `mtry` with the least error, as R's `tune` does.

        The trials take this forest's other arguments, and its `seed` is R's. Neither it nor its stream is changed.

        Parameters
        ----------
        X, y
            Data as for `fit`. Incomplete rows are dropped.
        mtry_start : float, optional
            Where the search for `mtry` starts. The default is half the columns, counting those of the outcome.
        nodesize_try, ntree_try, sampsize, nsplit, ntime
            As for `tune_nodesize`, but the default sizes end at 100, and the power in `sampsize` is 0.75.
        step_factor : float, default=1.25
            With "grid", `mtry` goes down from its start by this factor, and then up.
        improve : float, default=0.001
            The share of the error that a step must gain for the search to go on.
        strikeout : int, default=3
            How many steps that make it worse are borne.
        max_iter : int, default=25
            The most steps in each direction, or the most rounds of "golden".
        method : {"grid", "golden"}, default="grid"
            Whether to search for `mtry` at every size, or to search for each in turn by golden section.
        final_window, reps_initial, reps_final
            As for `tune_nodesize`.
        do_best : bool, default=True
            Whether to fit a forest with the best setting. It keeps the trials' `sampsize`, `nsplit` and `ntime`.

        Returns
        -------
        Tuning
            The error of each setting, the best, and its forest.
        """
        one_of("do_best", do_best, (True, False))
        walk = Walk(step_factor, improve, strikeout, max_iter)
        golden = _golden(method, final_window, reps_initial, reps_final, max_iter)
        trials = Trials(self, X, y, sampsize, 0.75, ntree=ntree_try, nsplit=nsplit, ntime=ntime)
        return tuning.tune(trials, mtry_start, nodesize_try, walk, golden, do_best)


def _golden(method: str, *settings: int) -> Golden | None:
    one_of("method", method, ("grid", "golden"))
    return Golden(*settings) if method == "golden" else None
