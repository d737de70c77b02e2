"""What the `parity` fixture offers a test."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import pytest

from parity.errors import InputError, NoAnswerError
from parity.golden import listing, packages
from parity.golden.code import RCode
from parity.golden.comparisons import Call, Comparison
from parity.golden.files import Folders, files_of
from parity.golden.live import LiveAnswers
from parity.golden.matching import Matcher
from parity.golden.result import as_python, same_layout, unpack
from parity.golden.settings import settings_for
from parity.golden.store import FixtureError, FixtureStore, Found
from parity.ground.case import Case
from parity.ground.fixture import Answer
from parity.ground.tolerances import EXACT, ROUNDING, Tolerance
from parity.ground.verdict import Status, Verdict
from parity.views.terminal import details, source
from rbridge import RSession

__tracebackhide__ = True  # pytest shows the user's line, not these

T = TypeVar("T")


@dataclass(frozen=True, repr=False)
class Golden:
    """R's answer to some code, as `parity.r` returns it.

    Attributes
    ----------
    value : object
        The answer as Python values, for a comparison of your own.
    """

    _found: Found
    _call: Call

    @property
    def value(self) -> Any:
        """The answer as Python values, for a comparison of your own."""
        _require_unchanged(self._found, _change(self._found.answer, self._found.recorded, ROUNDING), self._call)
        return as_python(unpack(self._found.answer.outputs))

    def assert_matches(
        self, value: Any, *, rtol: float = ROUNDING.relative, atol: float = 0.0, strict_nan: bool = False
    ) -> None:
        """Assert that a Python value is R's answer.

        Every number must be within `rtol * abs(r) + atol` of R's number `r`, and everything else must be equal.

        Parameters
        ----------
        value : object
            Your result: a scalar, list, array, Series, dict or data frame that has the shape of R's.
        rtol : float, default=1e-12
            The relative tolerance.
        atol : float, default=0
            The absolute tolerance. Set it for values that are 0 but for rounding, such as residuals.
        strict_nan : bool, default=False
            Whether a float NaN matches only R's NaN. By default it matches NA too. None and `pd.NA` always match only
            NA.

        Raises
        ------
        AssertionError
            If the value is not R's. The message names the elements that differ.
        """
        tolerance, answer = _tolerance(rtol, atol), self._found.answer
        _require_unchanged(self._found, _change(answer, self._found.recorded, tolerance), self._call)
        matcher, result = Matcher(tolerance, strict_nan), unpack(answer.outputs)
        if mismatch := matcher.mismatch(result, value):
            advice = packages.defect_advice(answer.evidence.versions)
            self._call.conclude(Status.DIFFERS, [*listing.without_values(mismatch, tolerance), *advice])
            lines = listing.with_values(mismatch, "Python", tolerance)
            raise AssertionError("\n".join([f"Python against {source(answer.evidence)}", *lines, *advice]))
        if self._call.is_reported:
            inexact = replace(matcher, tolerance=EXACT).mismatch(result, value)
            status = Status.WITHIN_TOLERANCE if inexact else Status.IDENTICAL
            self._call.conclude(status, [listing.agreement(result, tolerance)])


@dataclass(frozen=True, repr=False)
class GoldenCase:
    """R's answer to a case of a built-in procedure, as `parity.procedure` returns it."""

    _case: Case
    _found: Found
    _call: Call

    def assert_matches(self, candidate: Any) -> None:
        """Assert that your code gives R's outputs for this case.

        Parameters
        ----------
        candidate : estimator or function
            The code to judge, as for `parity.compare`.

        Raises
        ------
        AssertionError
            If the verdict does not agree. The message is the verdict.
        """
        from parity.golden import builtin

        change = builtin.change(self._case, self._found.answer, self._found.recorded)
        _require_unchanged(self._found, _report(change) if change else "", self._call)
        verdict = _or_fail(lambda: builtin.judge(self._case, self._found.answer, candidate))
        advice = packages.defect_advice(builtin.suspects(self._case, verdict))
        self._call.conclude(verdict.status, [*listing.of_verdict(verdict), *advice])
        if not verdict.status.agrees:
            raise AssertionError("\n".join([_report(verdict), *advice]))


class Parity:
    """The object that a test receives as `parity` or `parity_live`. pytest makes it for you.

    Parameters
    ----------
    test_file : Path
        The file of the test, from which the nearest `[tool.parity]` settings are found.
    live : LiveAnswers
        What asks R, when an answer is needed.
    store : FixtureStore or None
        Where the test's recorded answers are kept. Without a store, R is always asked.
    journal : list or None
        Receives each comparison, for the page of `--parity-html`.
    """

    def __init__(
        self, test_file: Path, live: LiveAnswers, store: FixtureStore | None, journal: list[Comparison] | None = None
    ) -> None:
        self._test_file, self._live, self._store, self._journal = test_file, live, store, journal

    def r(self, *code: str | PathLike[str], seed: int = 1, **data: Any) -> Golden:
        """Get R's answer to some code, which is the value of its last expression.

        Parameters
        ----------
        *code : str or Path
            The parts of the script, in order. Each is R source, or the `Path` of an R file.
        seed : int, default=1
            The script runs after `set.seed(seed)`.
        **data
            Values that the script sees as variables of those names.

        Returns
        -------
        Golden
            R's answer, against which to assert.
        """
        call = Call(self._journal)
        script = _or_fail(lambda: RCode(code, data, seed, self._test_file))
        call.describe(script.case.arguments["code"], seed, data)
        found = self._fetch(
            call,
            script.case,
            script.answer,
            lambda new, old: not _change(new, old, EXACT),
            script.folders,
            script.packages,
        )
        found = packages.narrowed(found, script.source(found.answer))
        call.answered(found.answer.evidence, [each.name for each in files_of(found.answer) if each.is_read])
        return Golden(found, call)

    def procedure(
        self, name: str, data: Mapping[str, Any], arguments: Mapping[str, Any] | None = None, seed: int = 1
    ) -> "GoldenCase":
        """Get R's answer to a case of a built-in procedure.

        Parameters
        ----------
        name : str
            The procedure, such as "forest".
        data : mapping
            The procedure's inputs by name, such as `{"train": cohort}`. Survival data has the columns `time` and
            `event`, a class is in `y`, and factors are categoricals.
        arguments : mapping, optional
            The procedure's arguments, such as `{"ntree": 10}`.
        seed : int, default=1
            The seed, as in `set.seed`.

        Returns
        -------
        GoldenCase
            R's answer, against which to judge a candidate.
        """
        from parity.golden import builtin  # loads the models

        call = Call(self._journal)
        case = _or_fail(lambda: builtin.make_case(name, data, arguments or {}, seed))
        call.describe(f"# the built-in procedure {name}", seed, data)
        found = self._fetch(call, case, partial(builtin.answer, case), builtin.identical, {}, builtin.packages_of(case))
        call.answered(found.answer.evidence, [])
        return GoldenCase(case, found, call)

    def _fetch(
        self,
        call: Call,
        case: Case,
        question: Callable[[RSession], Answer],
        agree: Callable[[Answer, Answer], bool],
        folders: Folders,
        to_load: Sequence[str],
    ) -> Found:
        settings = _or_fail(lambda: settings_for(self._test_file))

        def ask() -> Answer:
            return self._live.ask(question, settings, to_load)

        def fetch() -> Found:
            try:
                return self._store.fetch(case, ask, agree, folders) if self._store else Found(ask())
            except FixtureError as error:  # unlike R's errors, these never quote the data
                call.conclude(Status.NOT_RUN, str(error).splitlines()[:1])
                raise

        return _or_fail(fetch)


def _or_fail(step: Callable[[], T]) -> T:
    """Not an AssertionError, which a test that expects a mismatch would take for one."""
    try:
        return step()
    except (InputError, NoAnswerError) as error:
        message = str(error)
    pytest.fail(message)


def _tolerance(rtol: float, atol: float) -> Tolerance:
    if not (0 <= rtol < math.inf and 0 <= atol < math.inf):
        pytest.fail(f"rtol and atol must be finite and not negative, but are {rtol} and {atol}.")
    if (rtol, atol) == (ROUNDING.relative, ROUNDING.absolute):
        return ROUNDING
    return Tolerance(f"{atol:g} absolute", rtol, atol)


def _change(answer: Answer, recorded: Answer | None, tolerance: Tolerance) -> str:
    """How the fixture differs from what R gives now, if it does."""
    if recorded is None:
        return ""
    before = as_python(unpack(recorded.outputs))
    if mismatch := Matcher(tolerance, strict_nan=True).mismatch(unpack(answer.outputs), before):
        lines = listing.with_values(mismatch, "fixture", tolerance)
        return "\n".join([f"fixture against {source(answer.evidence)}", *lines])
    if same_layout(answer.outputs, recorded.outputs):
        return ""
    return f"fixture against {source(answer.evidence)}\nThe names or types differ."


def _require_unchanged(found: Found, change: str, call: Call) -> None:
    if change and found.recorded:
        call.conclude(Status.CHANGED, [f"R's answer is no longer that of {source(found.recorded.evidence)}."])
        pytest.fail(
            f"R's answer is no longer that of {source(found.recorded.evidence)}. The fixture was kept.\n"
            f"{change}\nTo replace it: {found.accept}"
        )


def _report(verdict: Verdict) -> str:
    return "\n".join(details(verdict))
