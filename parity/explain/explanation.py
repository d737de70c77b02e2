"""An explanation: every figure, those that give a printed value, and the steps between two."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from parity.errors import InputError
from parity.ground.printed import Printed
from parity.ground.verdict import Finding, Verdict
from parity.procedures.conventions import text
from parity.procedures.conventions.brier import BrierMetric
from parity.procedures.conventions.concordance import ConcordanceMetric
from parity.procedures.conventions.metric import N_NAMED, Figure, Metric, Step


class Match(Finding):
    """Whether some convention gives the value that was looked for.

    Attributes
    ----------
    COMPUTED
        There was no value to look for. This agrees.
    EXPLAINED
        At least one convention gives the value. This agrees.
    UNEXPLAINED
        No convention gives the value. This differs.
    """

    COMPUTED = "computed"
    EXPLAINED = "explained"
    UNEXPLAINED = "unexplained"

    @property
    def agrees(self) -> bool:
        return not self.differs

    @property
    def differs(self) -> bool:
        return self == Match.UNEXPLAINED


@dataclass(frozen=True)
class Explanation(Verdict):
    """A `Verdict` on a C-index or Brier score, whose status is a `Match`.

    Attributes
    ----------
    figures : tuple of Figure
        Every figure that was tried. Each has a `label`, a `meaning` and a `value`. If the value is None, `reason` says
        why.
    value : str or None
        The printed value that was looked for.
    matches : tuple of str
        The labels of the figures that give that value, with the simplest first.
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


def explain_concordance(
    y: Any,
    risk: ArrayLike,
    *,
    value: str | None = None,
    between: Sequence[str] = (),
    train: Any = None,
    tau: float | None = None,
    rows: ArrayLike | None = None,
) -> Explanation:
    """Find which convention gives a C-index, or why two conventions differ.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `pyimpl.survival_outcome` makes them.
    risk : array-like of shape (n_rows,)
        The predicted risks. A high risk means an early event.
    value : str, optional
        A figure to look for, exactly as it was printed, such as "0.790". Its digits set how close a match must be.
    between : pair of str, optional
        The names of two conventions, to list the steps that lead from one's figure to the other's.
    train : structured array, optional
        The outcomes on which to fit the curve of censoring. The default is `y`.
    tau : float, optional
        Only events up to this time are used.
    rows : array-like of shape (n_rows,), optional
        The numbers by which to call the rows. The default is 1, 2, 3 and so on.

    Returns
    -------
    Explanation
        Every convention's figure, the matches and the steps. Print it for an account in words.
    """
    return _explain(ConcordanceMetric(y, risk, train, tau, rows), value, between)


def explain_brier(
    y: Any,
    survival: ArrayLike,
    times: ArrayLike,
    *,
    value: str | None = None,
    between: Sequence[str] = (),
    **inputs: Any,
) -> Explanation:
    """Find which convention gives a Brier score, or why two conventions differ.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `pyimpl.survival_outcome` makes them.
    survival : array-like of shape (n_rows, n_times)
        The predicted probability that each row survives each time.
    times : array-like of shape (n_times,)
        The time of each column of `survival`.
    value : str, optional
        A figure to look for, exactly as it was printed, such as "0.790". Its digits set how close a match must be.
    between : pair of str, optional
        The names of two conventions, to list the steps that lead from one's figure to the other's.
    **inputs
        `train` gives the outcomes on which to fit the censoring, and `covariates` those of a Cox model of it. Give
        either `start` and `end` to narrow the integral, or `at` for the score at one time.

    Returns
    -------
    Explanation
        Every convention's figure, the matches and the steps. Print it for an account in words.
    """
    return _explain(BrierMetric(y, survival, times, **inputs), value, between)


def concordance_variants(y: Any, risk: ArrayLike, *, train: Any = None, tau: float | None = None) -> dict[str, float]:
    """Compute every C-index that these risks can give.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `pyimpl.survival_outcome` makes them.
    risk : array-like of shape (n_rows,)
        The predicted risks. A high risk means an early event.
    train : structured array, optional
        The outcomes on which to fit the curve of censoring. The default is `y`.
    tau : float, optional
        Only events up to this time are used.

    Returns
    -------
    dict of str to float
        The figures by label. Those that cannot be computed are left out.
    """
    return _values(ConcordanceMetric(y, risk, train, tau).figures())


def brier_variants(y: Any, survival: ArrayLike, times: ArrayLike, **inputs: Any) -> dict[str, float]:
    """Compute every Brier score that these curves can give.

    Parameters
    ----------
    y : structured array of shape (n_rows,)
        The outcomes, as `pyimpl.survival_outcome` makes them.
    survival : array-like of shape (n_rows, n_times)
        The predicted probability that each row survives each time.
    times : array-like of shape (n_times,)
        The time of each column of `survival`.
    **inputs
        `train` gives the outcomes on which to fit the censoring, and `covariates` those of a Cox model of it. Give
        either `start` and `end` to narrow the integral, or `at` for the score at one time.

    Returns
    -------
    dict of str to float
        The figures by label. Those that cannot be computed are left out.
    """
    return _values(BrierMetric(y, survival, times, **inputs).figures())


def _values(figures: Sequence[Figure]) -> dict[str, float]:
    return {figure.label: figure.value for figure in figures if figure.value is not None}


def _explain(metric: Metric, value: str | None, between: Sequence[str]) -> Explanation:
    printed = None if value is None else Printed.parse(value)
    steps = _steps(metric, between) if between else ()
    figures = tuple(metric.figures())
    if not (listed := _values([figure for figure in figures if not (figure.slip or figure.is_area)]).values()):
        raise InputError(f"No convention can compute the {metric.name}. {figures[0].reason}")
    matches: tuple[str, ...] = ()
    if printed is None:
        span = f"{text.number(min(listed))} to {text.number(max(listed))}"
        status, notes = Match.COMPUTED, [f"The {metric.name} runs from {span}, depending on the convention."]
    else:
        matches, notes = _search(figures, printed)
        status = Match.EXPLAINED if matches else Match.UNEXPLAINED
    found: dict[str, Any] = {"figures": figures, "matches": matches, "between": tuple(between), "steps": steps}
    return Explanation(metric.name, status, "predictions", notes=tuple(notes), value=value, **found)


def _steps(metric: Metric, between: Sequence[str]) -> tuple[Step, ...]:
    if isinstance(between, str) or len(between) != 2:
        raise InputError(f"between takes the names of two conventions, not {between!r}.")
    for label in between:
        try:
            metric.value(metric.recipe(label))
        except ValueError as error:
            raise InputError(f"{label} cannot be computed. {error}") from None
    return metric.steps(*map(metric.recipe, between))


def _plainest(labels: Sequence[str]) -> list[str]:
    """Fewest modifiers first, and none that only adds modifiers to another."""
    parts = {label: set(label.split("+")) for label in labels}
    needed = (label for label in labels if not any(other < parts[label] for other in parts.values()))
    return sorted(needed, key=lambda label: len(parts[label]))


def _search(figures: Sequence[Figure], printed: Printed) -> tuple[tuple[str, ...], list[str]]:
    """The labels that give the printed value, and the lines that say so."""
    values, meanings = _values(figures), {figure.label: figure.meaning for figure in figures}
    # Only an area can exceed 1, so for the rest such a value is a percentage that lost its sign.
    in_percent = printed.value > 1 and not printed.percent
    scales = {figure.label: 100 if in_percent and not figure.is_area else 1 for figure in figures}
    scaled = {label: value * scales[label] for label, value in values.items()}

    def line(label: str) -> str:
        shown = printed.show(scaled[label], extra_digits=2) + ("%" if scales[label] == 100 else "")
        return f"  {label} = {shown} ({meanings[label]})"

    matches = _plainest([label for label in values if printed.admits(scaled[label])])
    if not matches:
        nearest = sorted(values, key=lambda label: abs(scaled[label] - printed.value))[:N_NAMED]
        untried = [f"Not tried: {each.label}. {each.reason}" for each in figures if each.reason and not each.slip]
        return (), [f"No convention gives {printed}. The nearest are:", *map(line, nearest), *untried]
    lines = [f"{printed} is given by:", *map(line, matches)]
    if all("+complement" in label for label in matches):
        lines.append("1 - C is the error that randomForestSRC prints. Risks that run the wrong way can give it too.")
    return tuple(matches), lines
