"""What a test's requests to R leave for the reviewer's page. This loads no numpy."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from parity.ground.verdict import Evidence, Status

UNCHECKED = "not judged"  # R's answer was fetched, but never given to assert_matches


@dataclass
class Comparison:
    """What the page says of one comparison. It holds no value of the data, nor of either side's result."""

    status: str = Status.NOT_RUN
    details: list[str] = field(default_factory=list)
    code: str = ""
    inputs: list[str] = field(default_factory=list)
    evidence: Evidence | None = None


class Call:
    """One request for R's answer. It is in the `journal` from the start, so that a crash leaves it as not run."""

    def __init__(self, journal: list[Comparison] | None) -> None:
        self.is_reported = journal is not None
        self._journal = [] if journal is None else journal
        self._about = Comparison(details=["No answer came from R. pytest's output says why."])
        self._journal.append(self._about)

    def describe(self, code: str, seed: int, data: Iterable[str]) -> None:
        names = ", ".join(data)
        self._about.code, self._about.inputs = code, [f"Seed: {seed}.", *[f"Data: {names}."] * bool(names)]

    def answered(self, evidence: Evidence, files: Sequence[str]) -> None:
        about = self._about
        about.status, about.code, about.evidence = UNCHECKED, evidence.call, evidence
        about.details = ["The test fetched R's answer, but did not judge it with assert_matches."]
        about.inputs += [f"Files read: {', '.join(files)}."] * bool(files)

    def conclude(self, status: str, details: list[str]) -> None:
        """The first verdict takes the place of the request, and each further one is added."""
        self._journal[:] = [each for each in self._journal if each is not self._about]
        self._journal.append(replace(self._about, status=status, details=details))


@dataclass
class GoldenTest:
    name: str
    outcome: str
    comparisons: list[Comparison]
