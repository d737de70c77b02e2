"""The tables and plots of the survival study."""

import itertools
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from parity.study.protocol import Report
from parity.study.statistics import corrected_difference, two_way_anova
from parity.study.survival import INNER_FOLDS, SETS, SurvivalProtocol
from parity.study.tables import shown
from parity.study.trees import tree_plot, tree_table
from parity.views.page import Plot, Section
from pyimpl.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MEASURES = {"c": "C-index", "ibs": "IBS"}


def _spread(values: Floats) -> pd.DataFrame:
    """For each column, the mean and the 2.5 and 97.5 percentiles of the folds that have a value."""
    folds = pd.DataFrame(values)
    return pd.DataFrame(
        {"mean": folds.mean(), "low": folds.quantile(0.025), "high": folds.quantile(0.975), "folds": folds.count()}
    )


class SurvivalReport(Report[SurvivalProtocol]):
    title = "Saturated tree, pruned tree and random survival forest"
    table_names = ("summary", "differences", "anova", "node_sizes", "pruned_tree", "error_curves")

    @property
    def _cells(self) -> list[tuple[tuple[int, str], tuple[int, str]]]:
        return list(itertools.product(enumerate(self.protocol.methods), enumerate(SETS)))

    def rows(self) -> pd.DataFrame:
        repeat, fold = np.divmod(list(self.replicates), self.protocol.folds)
        leaves = self.stacked("leaves")
        columns = {"repeat": repeat + 1, "fold": fold + 1, "pruned_nodesize": self.stacked("nodesize")}
        columns |= {"saturated_leaves": leaves[:, 0], "pruned_leaves": leaves[:, 1]}
        for measure in _MEASURES:
            values = self.stacked(measure)
            columns |= {
                f"{method.split()[0]}_{part}_{measure}": values[:, m, s] for (m, method), (s, part) in self._cells
            }
        return pd.DataFrame(columns, list(self.replicates))

    @cached_property
    def summary(self) -> pd.DataFrame:
        rows = []
        for (measure, label), (m, method) in itertools.product(_MEASURES.items(), enumerate(self.protocol.methods)):
            values = self.stacked(measure)[:, m]
            spread = _spread(values).set_axis(list(SETS))
            cells = {
                part if figure == "mean" else f"{part}_{figure}": spread[figure][part]
                for part, figure in itertools.product(SETS, ("mean", "low", "high"))
            }
            optimism = (cells["training"] - cells["test"]) * (1 if measure == "c" else -1)
            undefined = len(values) - spread["folds"]["test"]
            rows.append({"measure": label, "method": method, **cells, "optimism": optimism, "undefined": undefined})
        return pd.DataFrame(rows)

    @cached_property
    def differences(self) -> pd.DataFrame:
        rows = []
        for measure, label in _MEASURES.items():
            test = self.stacked(measure)[:, :, 1]
            for (a, against), (b, method) in itertools.combinations(enumerate(self.protocol.methods), 2):
                difference = corrected_difference(test[:, b] - test[:, a], self.protocol.folds)
                rows.append({"measure": label, "method": method, "minus": against, **difference})
        return pd.DataFrame(rows)

    @cached_property
    def anova(self) -> pd.DataFrame:
        cells = pd.MultiIndex.from_product(
            [list(self.replicates), self.protocol.methods, SETS], names=["fold", "method", "part"]
        )
        by_measure = {
            label: two_way_anova(cells.to_frame(index=False).assign(value=self.stacked(measure).ravel()))
            for measure, label in _MEASURES.items()
        }
        return pd.concat(by_measure, names=["measure", None]).reset_index("measure").reset_index(drop=True)

    @cached_property
    def node_sizes(self) -> pd.DataFrame:
        sizes = pd.DataFrame({"nodesize": self.protocol.node_sizes})
        chosen = (self.stacked("nodesize")[:, np.newaxis] == self.protocol.node_sizes).sum(axis=0)
        return sizes.join(_spread(self.stacked("node_size_errors"))).assign(times_chosen=chosen)

    @cached_property
    def pruned_tree(self) -> pd.DataFrame:
        table, mortality = tree_table(self.replicates[0]["nodes"]), self.replicates[0]["leaf_mortality"]
        table.loc[table["is_leaf"], "node"] += np.array([f", mortality {each:.3g}" for each in mortality], object)
        return table

    @cached_property
    def error_curves(self) -> pd.DataFrame:
        curves, times = self.stacked("curves"), self.protocol.curve_times
        parts = [
            pd.DataFrame({"method": method, "set": part, "time": times}).join(_spread(curves[:, m, s]))
            for (m, method), (s, part) in self._cells
        ]
        return pd.concat(parts, ignore_index=True)

    def notes(self) -> list[str]:
        protocol = self.protocol
        end = "its last time" + ("" if protocol.horizon is None else f" or {protocol.horizon:g}, whichever is first")
        if protocol.prune_on == "test":
            pruning = "on the test fold, as in the paper, which flatters its test figures"
        else:
            pruning = f"by {INNER_FOLDS}-fold cross-validation inside each training fold"
        return [
            f"{protocol.folds}-fold cross-validation x {protocol.repeats}. "
            "The forest's training figures are out of bag; the others' are in sample.",
            f"C-index by the {protocol.concordance} convention, ranking by mortality. IBS by the {protocol.brier} "
            f"convention, with censoring weights from the set being scored, up to {end}.",
            f"The pruned tree's node size is chosen {pruning}.",
            f"{self.summary['undefined'].max()} of {len(self.replicates)} test folds have no comparable pair, "
            "and so no C-index.",
        ]

    def sections(self) -> list[Section]:
        summary = (
            "Means over the folds, with the 2.5 and 97.5 percentiles as low and high. Optimism is how much better "
            "the training figure looks. Undefined counts the test folds without a figure."
        )
        differences = "On the test folds, with 95% intervals corrected for the overlap of training sets."
        anova = "The paper's analysis. It treats the folds as independent, so its p-values are too small."
        curves = "The Brier score through time: the mean over all folds still in follow-up, and their central 95%."
        sizes = "Held-out error against node size: the mean over all folds, and their central 95%."
        tree = f"The pruned tree of the first fold, with node size {self.replicates[0]['nodesize']}."
        return [
            Section("Performance", [shown(self.summary, summary), Plot(curves, self._draw_curves, (9, 3.2))]),
            Section("Differences between methods", [shown(self.differences, differences), shown(self.anova, anova)]),
            Section("Pruning", [Plot(sizes, self._draw_node_sizes), tree_plot(self.pruned_tree, tree)]),
        ]

    def _draw_curves(self, figure: "Figure") -> None:
        panels = dict(
            zip(self.protocol.methods, figure.subplots(1, len(self.protocol.methods), sharey=True), strict=True)
        )
        for (method, part), curve in self.error_curves.groupby(["method", "set"], sort=False):
            _draw_band(panels[str(method)], curve, "time", str(part))
            panels[str(method)].set(title=method, xlabel="Time")
        panels[self.protocol.methods[0]].set_ylabel("Brier score")
        panels[self.protocol.methods[-1]].legend(frameon=False)

    def _draw_node_sizes(self, figure: "Figure") -> None:
        axes, sizes = figure.subplots(), self.protocol.node_sizes
        _draw_band(axes, self.node_sizes, "nodesize", "")
        axes.set(xscale="log", xlabel="Node size (times chosen)", ylabel="1 - C")
        axes.minorticks_off()
        axes.set_xticks(
            sizes, [f"{size}\n({n})" for size, n in zip(sizes, self.node_sizes["times_chosen"], strict=True)]
        )


def _draw_band(axes: "Axes", table: pd.DataFrame, x: str, label: str) -> None:
    axes.plot(table[x], table["mean"], label=label)
    axes.fill_between(table[x], table["low"], table["high"], alpha=0.2, linewidth=0)
