"""A candidate: the user's code, and what the user has said about it."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from parity.errors import InputError
from parity.ground.case import Case, Outputs
from parity.judging.candidates.calling import Notes
from parity.judging.candidates.finding import find
from parity.judging.candidates.isolated import IsolatedCode
from parity.judging.candidates.local import LocalCode, Traits
from parity.judging.candidates.metrics import INPUTS
from parity.procedures.registry import BY_NAME, MODELS


@dataclass(frozen=True)
class Candidate:
    """`withheld` are arguments for R alone, and `by_rank` the quantities that it defines otherwise than R."""

    name: str
    code: LocalCode | IsolatedCode
    traits: Traits
    withheld: tuple[str, ...] = ()
    by_rank: tuple[str, ...] = ()

    def run(self, case: Case, wanted: Collection[str] | None = None) -> tuple[Outputs, Notes]:
        """Those of the `wanted` outputs that it can give. Raises CandidateError if it fails."""
        self.require_fit_for(case.procedure)
        if wanted is None:
            wanted = case.wanted or [output.name for output in BY_NAME[case.procedure].outputs]
        outputs, notes = self.code.run(case, wanted, self.withheld)
        notes.by_rank |= set(self.by_rank)
        return outputs, notes

    def require_fit_for(self, procedure: str) -> None:
        if procedure not in (able := [*MODELS, *INPUTS]):
            raise InputError(f"{procedure} takes no candidate. These do: {', '.join(able)}.")
        if (own := self.traits.stands_for) and procedure not in own:
            raise InputError(f"{self.name} stands for {' or '.join(own)}, not for {procedure}.")

    @property
    def has_timed_out(self) -> bool:
        return isinstance(self.code, IsolatedCode) and self.code.has_timed_out


def load(candidate: Any) -> Candidate:
    """To run in this process: from MODULE:NAME, FILE.py:NAME, an adapter's short name, or the object itself."""
    if isinstance(candidate, Candidate):
        return candidate
    if isinstance(candidate, str):
        name, target = candidate, find(candidate)
    else:
        name, target = getattr(candidate, "__name__", type(candidate).__name__), candidate
    code = LocalCode.checked(name, target)
    return Candidate(name, code, code.traits())


@contextmanager
def opened(candidate: Any, timeout: float | None) -> Iterator[Candidate | None]:
    """As `load`, but a candidate given by name gets a process of its own."""
    if not isinstance(candidate, str) or candidate.startswith("__main__:"):
        yield None if candidate is None else load(candidate)
        return
    with closing(IsolatedCode(candidate, timeout)) as code:
        yield Candidate(candidate, code, code.traits())
