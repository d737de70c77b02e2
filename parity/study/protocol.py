"""What a study's protocol is made of. It is written once, and run by either engine."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import pandas as pd

from parity.errors import InputError, NoAnswerError
from parity.ground.case import LARGEST_SEED, Outputs, checked_seed
from parity.ground.output import Output
from parity.judging.engines import run_pyimpl
from parity.judging.shared_r import in_python, in_r
from parity.procedures.model import Engine
from parity.views.page import Section
from pyimpl import RRandom
from pyimpl.arrays import Array
from pyimpl.checks import whole_number
from rbridge import RError

Replicates = Mapping[int, Outputs]

FAILURE = "failure"  # the only output of a replicate whose models could not be fitted
MOST_REPLICATES = 100_000


@dataclass(frozen=True, eq=False)
class Protocol(ABC):
    """Its fields are the cohort and the settings: all that decides the results."""

    name: ClassVar[str]
    r_packages: ClassVar[tuple[str, ...]]

    frame: pd.DataFrame
    repeats: int
    seed: int

    def __post_init__(self) -> None:
        whole_number("repeats", self.repeats, 1)
        checked_seed(self.seed)
        if self.frame.columns.difference(["time", "event", "y"]).empty:
            raise InputError("The cohort has no predictors. Give it at least one.")

    @property
    def n_replicates(self) -> int:
        return self.repeats

    @property
    def settings(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "frame"}

    def stream(self, repeat: int) -> RRandom:
        """Each repeat has a seed of its own, so it does not matter where or when it runs."""
        return RRandom(int(RRandom(self.seed).sample(LARGEST_SEED, repeat + 1, replace=True)[-1]))

    def check_for_r(self) -> None:  # noqa: B027
        """Refuse the settings that R cannot follow."""

    @abstractmethod
    def replicate(self, index: int, engine: Engine) -> Outputs: ...

    @abstractmethod
    def outputs(self) -> tuple[Output, ...]:
        """Those of a replicate, in the order they are compared between engines."""


_Protocol = TypeVar("_Protocol", bound=Protocol)


class Report(ABC, Generic[_Protocol]):
    """What is made of the replicates that succeeded. The first always does."""

    title: ClassVar[str]
    table_names: ClassVar[tuple[str, ...]]  # each is an attribute; the first is the main result

    def __init__(self, protocol: _Protocol, replicates: Replicates) -> None:
        self.protocol, self.replicates = protocol, replicates

    def stacked(self, output: str) -> Array:
        return np.array([outputs[output] for outputs in self.replicates.values()])

    @abstractmethod
    def rows(self) -> pd.DataFrame:
        """One for each replicate, indexed as they are."""

    @abstractmethod
    def notes(self) -> list[str]:
        """What a reader must know of the method and of these results."""

    @abstractmethod
    def sections(self) -> list[Section]: ...


ENGINES: dict[str, Engine] = {"python": in_python, "r": in_r, "python with R's defects": run_pyimpl}


def run_replicate(protocol: Protocol, engine: str, index: int) -> tuple[int, Outputs]:
    """A split that a model cannot be fitted to is a result too. R that cannot be started is not."""
    try:
        return index, protocol.replicate(index, ENGINES[engine])
    except (ValueError, NoAnswerError) as error:
        if isinstance(error, NoAnswerError) and not isinstance(error.__cause__, RError):
            raise
        return index, {FAILURE: np.array(str(error))}
