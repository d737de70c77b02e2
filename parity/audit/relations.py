"""The arithmetic that ties the figures of one run to each other and to the rows scored, whatever the seed."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from parity.audit.analysis import last_of
from parity.audit.arithmetic import Span
from parity.audit.classification import CELLS, has_table
from parity.ground.case import Outputs
from parity.procedures.registry import MODELS

Key = tuple[int, str]  # a step's place, and a figure's name
Spans = Mapping[Key, Sequence[Span]]  # one for each number of a figure
Run = Mapping[int, Outputs]

_WHOLE = (*CELLS, "train_rows", "test_rows", "leaves", "df", "misclassified", "sizes", "undefined")
_NEVER = 1e-12  # the chance of a split so lopsided that it is not searched
_LEAST_DEVIANCE = 4 * math.log(2)  # for each misclassified row, reached in a leaf that is split evenly
_SLACK = 1e-9


@dataclass(frozen=True)
class Relations:
    """`runs` supply what is the same with every seed, such as the number of rows scored."""

    steps: list[Any]
    frame: pd.DataFrame
    runs: Sequence[Run]

    def broken(self, spans: Spans) -> str | None:
        """The first relation that figures in these spans cannot keep."""
        narrowed = {}
        for key, own in spans.items():
            parts = self._parts(key)
            narrowed[key] = [_on_grid(span, parts) for span in own] if parts else own
            if any(low > high for low, high in narrowed[key]):
                return f"{key[1]} is {'a whole number' if parts == 1 else f'a mean of {parts:,} whole numbers'}"
        rules = (self._sums, self._lists, self._trees, self._choices, self._tables)
        return next(itertools.chain.from_iterable(rule(narrowed) for rule in rules), None)

    def _parts(self, key: Key) -> int | None:
        """Into how many parts 1 is divided, if the figure cannot take any value."""
        step = self.steps[key[0]]
        if step.do == "fit" and key[1] == "leaves":  # a mean over its trees
            return int((MODELS[step.model].defaults | step.arguments()).get("ntree", 1))
        return 1 if key[1] in _WHOLE or (key[1] == "losses" and step.method == "misclass") else None

    def _known(self, spans: Spans, place: int, name: str) -> Sequence[Span]:
        """As stated, or else as every seed gives it, or else empty."""
        if (place, name) in spans:
            return spans[place, name]
        first = self.runs[0][place][name]
        is_fixed = all(np.array_equal(run[place][name], first) for run in self.runs)
        return [(value, value) for value in first.tolist()] if is_fixed else []

    def _sums(self, spans: Spans) -> Iterator[str]:
        for (place, name), own in spans.items():
            other = {"c_index": "error", "leaves": "df"}.get(name, "")
            for first, second in zip(own, spans.get((place, other), ()), strict=False):  # each cause has its own
                totals = [run[place][name][0] + run[place][other][0] for run in self.runs] if other == "df" else [1]
                if len(set(totals)) == 1 and not first[0] + second[0] <= int(totals[0]) <= first[1] + second[1]:
                    yield f"{name} and {other} add up to {int(totals[0]):,}"

    def _lists(self, spans: Spans) -> Iterator[str]:
        for (place, name), own in spans.items():
            pairs = itertools.combinations(own, 2)
            if name == "quartiles" and any(first[0] > later[1] for first, later in pairs):
                yield "quartiles are in rising order"
            if name == "sizes" and any(first[1] <= later[0] for first, later in pairs):
                yield "sizes are in falling order"
            if name == "sizes" and len(spans.get((place, "losses"), own)) != len(own):
                yield "there is one loss for each size"

    def _trees(self, spans: Spans) -> Iterator[str]:
        def exceeds(smaller: Key, larger: Key, factor: float = 1) -> bool:
            """A tree fitted to incomplete rows may break a rule, so it must also hold in every run."""
            if smaller not in spans and larger not in spans:
                return False
            (a, x), (b, y), first, second = smaller, larger, self._known(spans, *smaller), self._known(spans, *larger)
            if not (first and second and first[0][0] * factor > second[0][1] + _SLACK):
                return False
            return all(run[a][x][0] * factor <= run[b][y][0] + _SLACK for run in self.runs)

        for place, step in enumerate(self.steps):
            fit = last_of(self.steps[:place], "fit")
            if {"deviance", "misclassified"} <= self.runs[0][place].keys() and exceeds(
                (place, "misclassified"), (place, "deviance"), _LEAST_DEVIANCE
            ):
                yield f"a tree's deviance is at least {_LEAST_DEVIANCE:.2f} for each misclassified row"
            if step.do == "prune":
                if exceeds((place, "leaves"), (fit, "leaves")):
                    yield "pruning adds no leaves"
                for name in ("deviance", "misclassified", "df"):
                    if exceeds((fit, name), (place, name)):
                        yield f"pruning cannot lower {name}"
            if step.do == "cross_validate":
                ends = (place, "sizes"), (fit, "leaves")
                if exceeds(*ends) or exceeds(ends[1], ends[0]):
                    yield "the first of the sizes is the whole tree's leaves"

    def _choices(self, spans: Spans) -> Iterator[str]:
        """Which subtree pruning takes, where cross-validation has listed them."""
        for place, step in enumerate(self.steps):
            earlier = self.steps[:place]
            cv = last_of(earlier, "cross_validate")
            if step.do != "prune" or cv < last_of(earlier, "fit") or earlier[cv].method != step.method:
                continue
            leaves, sizes = self._known(spans, place, "leaves"), self._known(spans, cv, "sizes")
            if not (leaves and sizes):
                continue
            losses = spans.get((cv, "losses"), ())
            if step.best:
                which = f"smallest of the sizes that is at least {step.best}"
                chosen = [size for size in sizes if size[0] >= step.best][-1:]
            elif len(losses) == len(sizes):
                which = "smallest of the sizes with the least loss"
                chosen = [size for at, size in enumerate(sizes) if _may_be_last_least(losses, at)]
            else:
                which, chosen = "one of the sizes that has the least loss", list(sizes)
            if chosen and not any(low <= leaves[0][1] and leaves[0][0] <= high for low, high in chosen):
                yield f"pruning takes the {which}"

    def _tables(self, spans: Spans) -> Iterator[str]:
        by_split: dict[int, list[_Scored]] = {}
        for place in sorted({place for place, _ in spans if "n_scored" in self.runs[0][place]}):
            own = {name: span[0] for (at, name), span in spans.items() if at == place}
            scored = self._scored(place, own)
            if not scored.is_possible():
                ends = dict.fromkeys(f"{end:,}" for end in (scored.positives[0], scored.positives[-1]))
                mix = f", with {' to '.join(ends)} positives" * ("tp" in self.runs[0][place])
                yield f"there is no such table of the {scored.n:,} rows scored{mix}"
            elif "tp" in self.runs[0][place]:
                by_split.setdefault(last_of(self.steps[:place], "split"), []).append(scored)
        for first, *others in (tables for tables in by_split.values() if len(tables) > 1):
            total = self._n_positives()
            if not any(
                all(each.has(count if each.is_test == first.is_test else total - count) for each in (first, *others))
                for count in first.positives
            ):
                yield f"the same rows have the same positives in every table, and the cohort has {total:,}"

    def _n_positives(self) -> int:
        return int((self.frame["y"].cat.codes == 1).sum())

    def _scored(self, place: int, figures: dict[str, Span]) -> "_Scored":
        n, earlier = int(self.runs[0][place]["n_scored"][0]), self.steps[:place]
        least, most, size, total = 0, n, len(self.frame), self._n_positives()
        if "tp" in self.runs[0][place]:
            # By Hoeffding's bound, which holds for draws without replacement too.
            reach = math.sqrt(-math.log(_NEVER) * min(n, size - n) / 2)
            least, most = max(0, n + total - size), min(n, total)
            least, most = (
                max(least, math.floor(n * total / size - reach)),
                min(most, math.ceil(n * total / size + reach)),
            )
        return _Scored(n, range(least, most + 1), earlier[last_of(earlier, "predict")].on == "test", figures)


@dataclass(frozen=True)
class _Scored:
    """The figures of one classification table, and how many of its rows a split can make positive."""

    n: int
    positives: range
    is_test: bool
    figures: dict[str, Span]

    def has(self, positives: int) -> bool:
        return has_table(self.n, (positives, positives), self.figures)

    def is_possible(self) -> bool:
        linear = {name: span for name, span in self.figures.items() if name != "kappa"}
        if not has_table(self.n, (self.positives[0], self.positives[-1]), linear):
            return False
        return "kappa" not in self.figures or any(map(self.has, self.positives))


def _on_grid(span: Span, parts: int) -> Span:
    slack = Fraction(1, 10**12)  # a mean is printed from a float
    return Fraction(math.ceil((span[0] - slack) * parts), parts), Fraction(math.floor((span[1] + slack) * parts), parts)


def _may_be_last_least(losses: Sequence[Span], at: int) -> bool:
    low = losses[at][0]
    return all(low <= high for _, high in losses[:at]) and all(low < high for _, high in losses[at + 1 :])
