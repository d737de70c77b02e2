"""What is taken from each run, and the measures by which two sides' runs are compared."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from parity.comparing.statistical.held_out import Split
from parity.comparing.statistical.impossible import on_rs_grid
from parity.comparing.statistical.intervals import Distances, Gap, mean_gap, scale_of
from parity.comparing.statistical.margins import key_of
from parity.comparing.statistical.permutation import departure
from parity.ground.case import Array, Outputs
from parity.ground.output import Output, Scale
from parity.ground.verdict import Interval, Status
from parity.procedures.base import NEW_ROW
from parity.procedures.outcomes.classes import class_codes
from parity.procedures.outcomes.competing import CAUSE
from parity.procedures.registry import MODELS

# As a share of an output's scale. Without it, a model that hardly varies with the seed would allow no gap at all.
_LEAST_SPREAD = 0.01
_LEAST_SPREAD_OF_MISSING = 0.15  # a row that is never out of bag is rare, and so has no spread to go by
_MOST_VALUES = 50_000  # of one output in one run; beyond it, neighbouring times are averaged
_LEAST_BANDS = 20
_FEW_ROWS = 20  # an average over fewer is too noisy for the margin of rows
_BOTH, _BY_ROW, _BY_COLUMN = (0, 1), (1,), (0,)


@dataclass(frozen=True)
class Run:
    """`values` has each output as rows x columns, and `scores` each measure of skill with the output behind it."""

    values: dict[str, Array]
    scores: dict[tuple[str, str], float]


class Measures:
    """`judged` are the outputs that both sides give, of which `main` tells most. `reference` is one of R's runs."""

    def __init__(
        self, split: Split, judged: Sequence[Output], ranked: Collection[str], main: str, reference: Outputs
    ) -> None:
        self._split, self._judged, self._ranked, self._reference = split, judged, ranked, reference
        self._outcome = MODELS[split.case.procedure].outcome
        self._main = main
        self._times = self._whole_follow_up() if "times" in reference else np.empty(0)

    def _whole_follow_up(self) -> Array:
        """R's grid ends at the last event, and its curves are level from there to the last time seen."""
        train, grid = self._split.case.data["train"], self._reference["times"]
        reaches_last_event = grid[-1] >= train["time"][train["event"] > 0].max()
        return np.union1d(grid, [train["time"].max()] * int(reaches_last_event))

    def _bands(self, n_rows: int) -> Array:
        """The first time of each band. The last time has one to itself."""
        n_times, most = len(self._times), max(_MOST_VALUES // n_rows, _LEAST_BANDS)
        return np.unique(np.linspace(0, n_times - 1, min(n_times, most)).round().astype(np.intp))

    def run(self, outputs: Outputs) -> Run:
        outputs = on_rs_grid(self._judged, outputs, self._reference, self._times)
        on_new_rows = (output.name for output in self._judged if NEW_ROW in output.axes)
        held_out = {name: outputs[name][: self._split.n_held_out] for name in on_new_rows}
        scores = self._outcome.scores(self._split.held_out, held_out | {"times": self._times})
        return Run({output.name: self._table(output, outputs[output.name]) for output in self._judged}, scores)

    def _table(self, output: Output, values: Array) -> Array:
        if output.scale == Scale.LABEL:
            train = self._split.case.data["train"]
            values = np.eye(len(train["y"].cat.categories))[class_codes(values, train)]
        table = np.asarray(values, float)
        if output.is_curve:  # one cause's times follow another's
            table = np.moveaxis(table, 1, -1)
            if len(starts := self._bands(len(table))) < table.shape[-1]:
                table = np.add.reduceat(table, starts, axis=-1) / np.diff(starts, append=table.shape[-1])
        table = table.reshape(len(values) if values.ndim else 1, -1)
        if output.name in self._ranked:
            table = pd.DataFrame(table).rank(pct=True).to_numpy()
        with np.errstate(over="ignore"):
            return table.clip(-1e15, 1e15).astype(np.float32)  # so that squares stay finite

    def intervals(
        self,
        r: Sequence[Run],
        other: Sequence[Run],
        margins: Mapping[str, float],
        tail: float,
        outputs: Collection[str],
    ) -> list[Interval]:
        found = []
        for measure, name in (key for key in r[0].scores if key[1] in outputs):
            r_scores, other_scores = (np.array([run.scores[measure, name] for run in side]) for side in (r, other))
            found.append(_of_means(measure, name, r_scores, other_scores, margins[key_of(measure)], tail))
        for output in self._judged:
            # Labels that follow from probabilities or scores were judged with those.
            if output.name in outputs and (output.scale != Scale.LABEL or output.name == self._main):
                for cause, sides in self._by_cause(output, r, other).items():
                    own = self._of_output(output, *sides, margins, tail)
                    found += [replace(each, where=", ".join(filter(None, (each.where, cause)))) for each in own]
        return found

    def _by_cause(self, output: Output, r: Sequence[Run], other: Sequence[Run]) -> dict[str, tuple[Array, Array]]:
        """Each cause is judged by itself, or a fault in a rare one would be lost in the spread of a common one."""
        sides = _stacked(r, output.name), _stacked(other, output.name)
        if CAUSE not in output.axes[1:]:
            return {"": sides}
        parts = zip(*(np.split(each, self._reference[output.name].shape[-1], axis=2) for each in sides), strict=True)
        return {CAUSE(k, self._reference): (ours, theirs) for k, (ours, theirs) in enumerate(parts)}

    def departure(self, r: Sequence[Run], other: Sequence[Run]) -> tuple[float, str]:
        """The permutation test's p-value, and what most tells the candidate's runs from R's."""
        tables = {}
        for output in self._judged:
            name, rows = output.name, self._split.rows_of(output)
            # A port may copy one of R's defects and mend another, so figures that have one rest on their margins.
            if name in self._ranked or (rows is None and output.has_defect):
                continue
            for cause, (ours, theirs) in self._by_cause(output, r, other).items():
                tables[label := f"{name} of {cause}" if cause else name] = ours, theirs
                if rows is not None and (chosen := self._split.is_incomplete[rows]).any():
                    tables[f"{label} for incomplete rows"] = ours[:, chosen], theirs[:, chosen]
        return departure(tables)

    def _of_output(
        self, output: Output, r: Array, other: Array, margins: Mapping[str, float], tail: float
    ) -> Iterator[Interval]:
        name = output.name
        if (r_missing := np.isnan(r)).any() | (other_missing := np.isnan(other)).any():
            absent = Distances(r_missing.astype(np.float32), other_missing.astype(np.float32), _LEAST_SPREAD_OF_MISSING)
            means = r_missing.mean(), other_missing.mean()
            yield _of_gap("missing values", name, means, *absent.gap(_BOTH, tail), margins["per_row"])
            yield self._worst("worst row", output, "missing", r_missing, other_missing, absent, margins, tail)
            usual = np.nansum(r, axis=0) / np.maximum((~r_missing).sum(axis=0), 1, dtype=np.float32)
            r, other = np.where(r_missing, usual, r), np.where(other_missing, usual, other)
        if output.scale == Scale.ERROR_RATE and not output.axes:
            yield _of_means("error", name, r.ravel(), other.ravel(), margins["error"], tail)
            return
        is_unbounded = output.scale in (Scale.NUMBER, Scale.HAZARD) and name not in self._ranked
        least = _LEAST_SPREAD * (scale_of(r.mean(axis=0)) if is_unbounded else 1)
        whole, means, rows = Distances(r, other, least), (r.mean(), other.mean()), self._split.rows_of(output)
        if rows is None:
            yield _of_gap("per-figure gap", name, means, *whole.gap(_BOTH, tail), margins["per_figure"])
        elif np.ptp(is_incomplete := self._split.is_incomplete[rows].astype(int)) == 0:
            yield _of_gap("per-row gap", name, means, *whole.gap(_BOTH, tail), margins["per_row"])
        else:
            for where, chosen in (("complete rows", is_incomplete == 0), ("incomplete rows", is_incomplete == 1)):
                sides = r[:, chosen], other[:, chosen]
                margin = margins["per_row" if chosen.sum() >= _FEW_ROWS else "per_figure"]
                part = Distances(*sides, least).gap(_BOTH, tail)
                yield _of_gap("per-row gap", name, (sides[0].mean(), sides[1].mean()), *part, margin, where)
        if name == self._main:
            spreads = tuple(np.sqrt(each.var(axis=0, ddof=1).mean()) for each in (r, other))
            yield _of_gap("spread", name, spreads, *whole.gap(_BOTH, tail, with_means=False), margins["spread"])
        if r.shape[1] > 1:
            yield self._worst("worst row", output, "", r, other, whole, margins, tail)
        if output.is_curve:
            yield self._worst("worst time", output, "", r, other, whole, margins, tail)

    def _worst(
        self,
        measure: str,
        output: Output,
        aspect: str,
        r: Array,
        other: Array,
        distances: Distances,
        margins: Mapping[str, float],
        tail: float,
    ) -> Interval:
        """A fault in a few rows, or at a few times, hardly moves an average over all."""
        over, margin = _BY_ROW if measure == "worst row" else _BY_COLUMN, margins[key_of(measure)]
        gaps, spreads = distances.gap(over, tail)
        # Every one must be within the margin, which needs no correction. To say that one of many is beyond it does.
        lows = distances.gap(over, tail / len(spreads))[0].low
        place = int(np.argmax((lows if (lows > margin * spreads).any() else gaps.high) / spreads))
        if over == _BY_ROW:
            where = self._split.describe(output, place, self._reference) if output.axes else ""
        else:
            where = f"time {self._times[self._bands(r.shape[1])[place]]:.6g}"
        means = tuple(each.take(place, axis=2 - over[0]).mean() for each in (r, other))
        gap = Gap(lows[place], gaps.value[place], gaps.high[place])
        where = f"{where}, being {aspect}" if aspect else where
        return _of_gap(measure, output.name, means, gap, spreads[place], margin, where)


def _stacked(runs: Sequence[Run], name: str) -> Array:
    return np.array([run.values[name] for run in runs])


def _of_means(measure: str, output: str, r: Array, other: Array, margin: float, tail: float) -> Interval:
    r, other = r.astype(float), other.astype(float)
    return _judged(measure, output, (r.mean(), other.mean()), mean_gap(r, other, tail), margin)


def _of_gap(
    measure: str, output: str, means: Sequence[float], gap: Gap, spread: Array, multiple: float, where: str = ""
) -> Interval:
    return _judged(measure, output, means, gap, multiple * float(spread), where, float(spread))


def _judged(
    measure: str,
    output: str,
    means: Sequence[float],
    gap: Gap,
    margin: float,
    where: str = "",
    spread: float | None = None,
) -> Interval:
    low, high = float(gap.low), float(gap.high)
    if -margin < low and high < margin:
        status = Status.EQUIVALENT
    else:
        status = Status.DIFFERS if low > margin or high < -margin else Status.INCONCLUSIVE
    r, other = map(float, means)
    return Interval(measure, r, other, low, high, float(margin), status, output, where, float(gap.value), spread)
