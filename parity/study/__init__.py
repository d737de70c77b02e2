"""The two papers' protocols, for any cohort. docs/studies.md describes them."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from parity.errors import InputError
from parity.ground.settings import known_settings
from parity.reading import class_cohort, survival_cohort
from parity.study import boosting, survival
from parity.study.boosting import BoostingProtocol
from parity.study.boosting_report import BoostingReport
from parity.study.running import Running, Study
from parity.study.survival import SurvivalProtocol
from parity.study.survival_report import SurvivalReport
from pyimpl.forest.unsupported import refuse_unsupported

__all__ = ["Study", "boosting_study", "survival_study"]


def survival_study(
    data: Any,
    time: str = "time",
    event: str = "event",
    *,
    repeats: int = 20,
    folds: int = 10,
    seed: int = 1,
    settings: Mapping[str, Any] | None = None,
    death_in_every_leaf: bool = False,
    prune_on: str = "train",
    concordance: str = "harrell",
    brier: str = "pec",
    horizon: float | None = None,
    **others: Any,
) -> Study:
    """Yosefian et al. (2015) on a data frame or file. `settings` change the forest's.

    `others` say how to run it (`engine`, `out`, `jobs`, `scheduler`, `progress`) and how to read the data.
    """
    with _as_input_errors():
        running, reading = _taken_apart(others)
        cohort, forest = (
            survival_cohort(data, time, event, **reading),
            _changed(survival.FOREST, settings, survival.SETTABLE, refuse_unsupported),
        )
        protocol = SurvivalProtocol(
            cohort.frame, repeats, seed, folds, forest, death_in_every_leaf, prune_on, concordance, brier, horizon
        )
    return running.run(protocol, SurvivalReport, cohort.statement)


def boosting_study(
    data: Any,
    outcome: str = "y",
    *,
    repeats: int = 1000,
    seed: int = 1,
    settings: Mapping[str, Any] | None = None,
    **others: Any,
) -> Study:
    """Austin and Lee (2011) on a data frame or file. `settings` change AdaBoost's; `others` are as above."""
    with _as_input_errors():
        running, reading = _taken_apart(others)
        cohort = class_cohort(data, outcome, **reading)
        protocol = BoostingProtocol(
            cohort.frame, repeats, seed, _changed(boosting.BOOSTING, settings, boosting.SETTABLE)
        )
    return running.run(protocol, BoostingReport, cohort.statement)


def _changed(
    defaults: dict[str, Any], settings: Mapping[str, Any] | None, known: tuple[str, ...], refuse: Any = None
) -> dict[str, Any]:
    """None leaves the study's default."""
    return defaults | {
        name: value for name, value in known_settings(settings or {}, known, refuse).items() if value is not None
    }


def _taken_apart(others: dict[str, Any]) -> tuple[Running, dict[str, Any]]:
    running = {field.name: others.pop(field.name) for field in fields(Running) if field.name in others}
    return Running(**running), others


@contextlib.contextmanager
def _as_input_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from None
