"""The tables and plots of the boosting study."""

import itertools
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from parity.procedures.outcomes.classes import RATES
from parity.study.boosting import DEPTHS, METHODS, BoostingProtocol
from parity.study.protocol import Report
from parity.study.statistics import baseline_table
from parity.study.tables import shown
from parity.study.trees import tree_plot, tree_table
from parity.views.page import Block, Plot, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIVE_NUMBERS = {"minimum": 0, "lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75, "maximum": 1}
_CELLS = ("tn", "fn", "fp", "tp")
_MOST_BARS = 40


class BoostingReport(Report[BoostingProtocol]):
    title = "Boosted trees against a pruned classification tree"
    table_names = ("variability", "accuracy", "baseline", "error_curves", "importance", "pruned_tree")

    def rows(self) -> pd.DataFrame:
        counts, rates = self.stacked("counts").reshape(-1, len(METHODS), 4), self.stacked("rates")[..., 0]
        columns = {"tree_leaves": self.stacked("leaves")}
        for m, method in enumerate((*(f"depth{depth}" for depth in DEPTHS), "tree")):
            columns |= {f"{method}_{cell}": counts[:, m, k] for k, cell in enumerate(_CELLS)}
            columns |= {f"{method}_{rate}": rates[:, m, k] for k, rate in enumerate(RATES)}
        return pd.DataFrame(columns, list(self.replicates))

    @cached_property
    def variability(self) -> pd.DataFrame:
        rates, rows = self.stacked("rates")[..., 0], []
        for (k, rate), (m, method) in itertools.product(enumerate(RATES), enumerate(METHODS)):
            values = pd.Series(rates[:, m, k])
            five = {name: values.quantile(share) for name, share in _FIVE_NUMBERS.items()}
            rows.append({"measure": rate, "method": method, **five, "undefined": int(values.isna().sum())})
        return pd.DataFrame(rows)

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        first = self.replicates[0]
        columns = {"method": METHODS} | dict(zip(_CELLS, first["counts"].reshape(-1, 4).T, strict=True))
        for (k, rate), (part, suffix) in itertools.product(enumerate(RATES), enumerate(("", "_low", "_high"))):
            columns[rate + suffix] = first["rates"][:, k, part]
        return pd.DataFrame(columns)

    @cached_property
    def baseline(self) -> pd.DataFrame:
        return baseline_table(self.protocol.frame)

    @cached_property
    def error_curves(self) -> pd.DataFrame:
        derivation, validation = self.replicates[0]["error"], self.replicates[0]["new_error"]
        steps = pd.MultiIndex.from_product([DEPTHS, range(1, derivation.shape[1] + 1)], names=["depth", "iteration"])
        return steps.to_frame(index=False).assign(derivation=derivation.ravel(), validation=validation.ravel())

    @cached_property
    def importance(self) -> pd.DataFrame:
        scores = {f"depth{depth}": row for depth, row in zip(DEPTHS, self.replicates[0]["importance"], strict=True)}
        return pd.DataFrame({"variable": self.protocol.frame.columns.drop("y"), **scores})

    @cached_property
    def pruned_tree(self) -> pd.DataFrame:
        table, share = tree_table(self.replicates[0]["nodes"]), self.replicates[0]["node_probability"][:, 1]
        return table.assign(node=table["node"] + [f", {each:.0%} events" for each in share], event_share=share)

    def notes(self) -> list[str]:
        protocol, n = self.protocol, len(self.replicates)
        boosting = ", ".join(f"{name} = {value}" for name, value in protocol.boosting.items())
        never = np.count_nonzero(self.stacked("counts")[:, -1, 1].sum(axis=1) == 0)
        return [
            f"{protocol.repeats:,} random splits into {protocol.n_derivation:,} derivation and "
            f"{len(protocol.frame) - protocol.n_derivation:,} validation rows. "
            f"The positive class is {protocol.frame['y'].cat.categories[1]}.",
            f"Boosting: {boosting}. The tree is pruned to the smallest size with the least 10-fold error.",
            f"The pruned tree predicts no event at all in {never:,} of {n:,} splits, where its PPV is undefined.",
        ]

    def sections(self) -> list[Section]:
        baseline = "Medians with quartiles, or counts. Chi-squared has no continuity correction."
        accuracy = "In the validation rows. accuracy.csv adds exact 95% intervals."
        variability = "Over all splits. Undefined counts those where a measure has no value."
        importance = "Squared improvements of the splits on each predictor, averaged over the trees."
        n_bars = min(len(self.importance), _MOST_BARS)
        first: list[Block] = [
            shown(self.accuracy[["method", *_CELLS, *RATES]], accuracy),
            Plot("Misclassification after each iteration.", self._draw_errors, (9, 3)),
            Plot(importance, self._draw_importance, (9, 1 + 0.17 * n_bars)),
            tree_plot(self.pruned_tree, "The pruned tree."),
        ]
        return [
            Section("Accuracy over all splits", [shown(self.variability, variability)]),
            Section("The first split", first),
            Section("Baseline characteristics", [shown(self.baseline, baseline)]),
        ]

    def _draw_errors(self, figure: "Figure") -> None:
        panels = figure.subplots(1, len(DEPTHS), sharey=True)
        for axes, (depth, curves) in zip(panels, self.error_curves.groupby("depth"), strict=True):
            for part in ("derivation", "validation"):
                axes.plot(curves["iteration"], curves[part], label=part)
            axes.set(title=f"depth {depth}", xlabel="Iteration")
        panels[0].set_ylabel("Misclassification")
        panels[0].legend(frameon=False)

    def _draw_importance(self, figure: "Figure") -> None:
        scores = self.importance.set_index("variable")
        shares = scores / scores.max().replace(0, 1)
        top = shares.iloc[np.argsort(shares.sum(axis=1).to_numpy(), kind="stable")[-_MOST_BARS:]]
        for axes, depth in zip(figure.subplots(1, len(DEPTHS), sharey=True), DEPTHS, strict=True):
            axes.barh(range(len(top)), top[f"depth{depth}"], tick_label=[str(name)[:30] for name in top.index])
            axes.set(title=f"depth {depth}", xlabel="Share of the largest", ylim=(-0.6, len(top) - 0.4))
