"""An explanation: every figure, those that give a printed value, and the steps between two."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from parity.errors import InputError
from parity.explain.matching import Finder
from parity.ground.printed import Printed
from parity.ground.verdict import Finding, Verdict
from parity.procedures.conventions import text
from parity.procedures.conventions.concordance import ConcordanceMetric
from parity.procedures.conventions.metric import Figure, Metric, Step


class Match(Finding):
    """Whether some convention gives the value that was looked for.

    Attributes
    ----------
    COMPUTED
        There was no value to look for. This agrees.
    EXPLAINED
        At least one reading gives the value, and a match by chance is unlikely. This agrees.
    INCONCLUSIVE
        Some reading gives the value, but it has too few digits to rule out chance.
    UNEXPLAINED
        No reading gives the value. This differs.
    """

    COMPUTED = "computed"
    EXPLAINED = "explained"
    INCONCLUSIVE = "inconclusive"
    UNEXPLAINED = "unexplained"

    @property
    def agrees(self) -> bool:
        return self in (Match.COMPUTED, Match.EXPLAINED)

    @property
    def differs(self) -> bool:
        return self == Match.UNEXPLAINED


@dataclass(frozen=True)
class Explanation(Verdict):
    """A `Verdict` on a score, a curve or a test, whose status is a `Match`.

    Attributes
    ----------
    figures : tuple of Figure
        The conventions' figures, and any match that a search found. Each has a `label`, a `meaning` and a `value`. If
        the value is None, `reason` says why. `left_out` names what has no weight because the curve of censoring is 0.
    value : str or None
        The printed value that was looked for.
    matches : tuple of str
        The labels of the figures that give that value, with the simplest first.
    tried : int
        The number of readings that were tried in looking for it.
    chance : float or None
        If there is a match, the chance that an unrelated figure nearby, with as many digits, would match a reading
        that is as simple.
    between : tuple of str
        The two conventions that were compared, if any.
    steps : tuple of Step
        The steps from the first of those to the second. Each has the `switches` that it changes, the figure `before`
        and `after`, and in `culprits` the rows or times that matter most.
    """

    figures: tuple[Figure, ...] = ()
    value: str | None = None
    matches: tuple[str, ...] = ()
    between: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    tried: int = 0
    chance: float | None = None

    @property
    def listed(self) -> list[Figure]:
        return [figure for figure in self.figures if not figure.slip]

    @property
    def is_concordance(self) -> bool:
        return self.case == ConcordanceMetric.name

    def __str__(self) -> str:
        parts = [list(self.notes)]
        if self.value is None:
            parts.append(text.figure_lines(self.listed, self.is_concordance))
        if self.between:
            parts.append(text.step_lines(self.between[0], self.between[1], self.steps))
        return "\n\n".join("\n".join(part) for part in parts)


def explain(metric: Metric, value: str | None, between: Sequence[str]) -> Explanation:
    printed = None if value is None else Printed.parse(value)
    steps = _steps(metric, between) if between else ()
    figures = metric.figures()
    if not (listed := [each.value for each in figures if not (each.value is None or each.slip or each.is_area)]):
        raise InputError(f"No convention can compute the {metric.name}. {figures[0].reason}")
    found: dict[str, Any] = {"value": value, "between": tuple(between), "steps": steps}
    remarks = [*_left_out(figures), *metric.remarks()]
    if printed is None:
        span = f"{text.number(min(listed))} to {text.number(max(listed))}"
        status, notes = Match.COMPUTED, [f"The {metric.name} runs from {span}, depending on the convention."]
    else:
        search = Finder(metric, figures).find(printed)
        status = Match.INCONCLUSIVE if search.doubt else Match.EXPLAINED if search.matches else Match.UNEXPLAINED
        figures, notes = figures + [each for each in search.matches if each not in figures], search.lines
        labels = tuple(each.label for each in search.matches)
        found |= {"matches": labels, "tried": search.tried, "chance": search.chance, "reason": search.doubt}
    return Explanation(metric.name, status, "predictions", notes=(*notes, *remarks), figures=tuple(figures), **found)


def _left_out(figures: Sequence[Figure]) -> list[str]:
    labels = defaultdict(list)
    for figure in figures:
        labels[figure.left_out].append(figure.label)
    return [
        f"Left out by {', '.join(each)}, since the curve of censoring is 0: {what}."
        for what, each in labels.items()
        if what
    ]


def _steps(metric: Metric, between: Sequence[str]) -> tuple[Step, ...]:
    if isinstance(between, str) or len(between) != 2:
        raise InputError(f"between takes the names of two conventions, not {between!r}.")
    for label in between:
        try:
            metric.value(metric.recipe(label))
        except ValueError as error:
            raise InputError(f"{label} cannot be computed. {error}") from None
    return metric.steps(*map(metric.recipe, between))
