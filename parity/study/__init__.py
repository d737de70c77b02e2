"""The two papers' protocols, for any cohort. docs/studies.md describes them."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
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
    also: str | Sequence[str] = (),
    **others: Any,
) -> Study:
    """Compare a saturated tree, a pruned tree and a forest on your cohort, as Yosefian et al. (2015) did.

    Parameters
    ----------
    data : data frame or path
        A pandas, Polars or Arrow table, or the path of a data file.
    time : str, default="time"
        The column of times.
    event : str, default="event"
        The column that says whether the event occurred.
    repeats : int, default=20
        How often the cross-validation is repeated.
    folds : int, default=10
        The number of folds.
    seed : int, default=1
        The seed that decides every split and model.
    settings : mapping, optional
        Changes to the forest's `ntree`, `mtry`, `nodesize`, `nodedepth`, `nsplit`, `samptype` and `sampsize`, and to
        `ntime`, which the trees share.
    death_in_every_leaf : bool, default=False
        Whether every leaf must hold a death, as in the paper. R has no such rule, so this needs the Python engine.
    prune_on : {"train", "test"}, default="train"
        Whether the pruned tree's node size is chosen by cross-validation inside the training fold, or on the test fold
        as in the paper, which flatters that tree.
    concordance : str, default="harrell"
        The convention of the C-index.
    brier : str, default="pec"
        The convention of the Brier score.
    horizon : float, optional
        The time at which the Brier score's integral ends. By default it runs to each set's last time.
    also : str or sequence of str, optional
        Further methods to compare: "rpart", a tree pruned by cost and complexity, and "cox", a Cox model.
    **others
        How to run the study: `engine` ("python" by default, "r" or "both"), `out` (a folder for the results), `jobs`
        (the number of processes, by default one for each core), `scheduler` (the address of a Dask cluster) and
        `progress` (False silences it). The choices that `parity.reading.survival_cohort` takes say how to read the
        data.

    Returns
    -------
    Study
        The tables of results.

    Raises
    ------
    InputError
        If the data or the settings cannot be used as given.
    """
    with _as_input_errors():
        running, reading = _taken_apart(others)
        cohort, forest = (
            survival_cohort(data, time, event, **reading),
            _changed(survival.FOREST, settings, survival.SETTABLE, refuse_unsupported),
        )
        names = (name for each in ([also] if isinstance(also, str) else also) for name in str(each).split(","))
        further = tuple(sorted({name.strip().lower() for name in names}, reverse=True)) or None
        choices = death_in_every_leaf, prune_on, concordance, brier, horizon, further
        protocol = SurvivalProtocol(cohort.frame, repeats, seed, folds, forest, *choices)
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
    """Compare AdaBoost with a pruned tree on your cohort, as Austin and Lee (2011) did.

    Parameters
    ----------
    data : data frame or path
        A pandas, Polars or Arrow table, or the path of a data file.
    outcome : str, default="y"
        The column that holds the two classes.
    repeats : int, default=1000
        The number of random splits into derivation and validation rows.
    seed : int, default=1
        The seed that decides every split and model.
    settings : mapping, optional
        Changes to AdaBoost's `iter`, `nu`, `bag_frac`, `type`, `loss`, `cp`, `minsplit` and `minbucket`.
    **others
        How to run the study: `engine` ("python" by default, "r" or "both"), `out` (a folder for the results), `jobs`
        (the number of processes, by default one for each core), `scheduler` (the address of a Dask cluster) and
        `progress` (False silences it). The choices that `parity.reading.survival_cohort` takes say how to read the
        data.

    Returns
    -------
    Study
        The tables of results.

    Raises
    ------
    InputError
        If the data or the settings cannot be used as given.
    """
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
