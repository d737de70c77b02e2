"""The part of a claims file that needs data: its cohort, its analyses, and the step that each result is claimed of."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import create_model

from parity.audit import limits
from parity.audit.analysis import Analysis, Data, Fit, Pec
from parity.audit.claim import Claim
from parity.audit.mistakes import Mistakes
from parity.audit.results import CohortClaim, Figures, ResultClaim
from parity.procedures.model import OutcomeKind
from parity.procedures.outcomes.classes import CLASSES
from parity.procedures.outcomes.survival import SURVIVAL
from parity.procedures.registry import MODELS, OUTCOMES

_OWN_FIGURES: dict[str, Any] = {name: (Figures, None) for kind in OUTCOMES for name in kind.own_figures}


@dataclass(frozen=True)
class Plan:
    """`steps` gives each result's analysis and step, by the claim's label."""

    data: Data | None
    outcome: OutcomeKind
    steps: dict[str, tuple[Analysis, int]]
    year: int | None
    version: str | None


class PlanReader:
    def __init__(self, data: dict[str, Any] | None, analyses: list[dict[str, Any]], mistakes: Mistakes) -> None:
        self.kinds: dict[str, type[Claim]] = {
            "cohort": CohortClaim,
            "result": create_model("ResultClaim", __base__=ResultClaim, **_OWN_FIGURES),
        }
        self.mistakes = mistakes
        self._data = None if data is None else mistakes.entry(Data, data, "[data]")
        self._analyses = [mistakes.entry(Analysis, each, f"analysis {at + 1}") for at, each in enumerate(analyses)]
        self._outcome: OutcomeKind | None = None

    def plan(self, claims: Mapping[str, Claim], year: int | None, version: str | None) -> Plan:
        """`year` and `version` are the paper's, and hold for each analysis that has none of its own."""
        data = self._data
        by_name = self._by_name([_with_the_papers(each, year, version) for each in self._analyses if each], data)
        results = {label: claim for label, claim in claims.items() if isinstance(claim, ResultClaim)}
        steps = {label: found for label, claim in results.items() if (found := self._step(label, claim, by_name))}
        n_figures: Counter[str] = Counter()
        for label, (analysis, _) in steps.items():
            n_figures[analysis.name] += sum(map(len, results[label].stated.values()))
        self.mistakes += [
            f"analysis {name!r} has over {limits.MOST_RESULT_FIGURES:,} figures claimed of it. Split it."
            for name, n in n_figures.items()
            if n > limits.MOST_RESULT_FIGURES
        ]
        outcome = self._outcome or (CLASSES if data and data.outcome else SURVIVAL)
        return Plan(data, outcome, steps, year, version)

    def _by_name(self, analyses: list[Analysis], data: Data | None) -> dict[str, Analysis]:
        by_name = {analysis.name: analysis for analysis in analyses}
        if len(by_name) < len(analyses):
            self.mistakes.append("Two analyses have the same name. Rename one.")
        for analysis in analyses:
            for step in (step for step in analysis.steps if isinstance(step, Fit | Pec)):
                kind = SURVIVAL if isinstance(step, Pec) else MODELS[step.model].outcome
                self._outcome = self._outcome or kind
                if data and not data.fits(kind):
                    needed = " and ".join(kind.roles) + " without above" * (data.above is not None)
                    self.mistakes.append(f"analysis {analysis.name!r}: {step.model} needs {needed} in [data].")
                elif data and kind is not self._outcome:
                    self.mistakes.append(
                        f"analysis {analysis.name!r}: {step.model} takes {kind.name} as its outcome, and an earlier "
                        f"model {self._outcome.name}. Give each a claims file of its own."
                    )
        return by_name

    def _step(self, label: str, claim: ResultClaim, analyses: dict[str, Analysis]) -> tuple[Analysis, int] | None:
        if claim.line or (not analyses and not claim.analysis):
            return None
        analysis = (
            next(iter(analyses.values()))
            if len(analyses) == 1 and not claim.analysis
            else analyses.get(str(claim.analysis))
        )
        if not analysis:
            self.mistakes.append(f"{label}, key 'analysis': name one of those in the file, {list(analyses)}.")
            return None
        names = [step.name for step in analysis.steps]
        if claim.step and claim.step not in names:
            self.mistakes.append(f"{label}, key 'step': name one of {list(filter(None, names))}.")
            return None
        return analysis, names.index(claim.step) if claim.step else len(names) - 1


def _with_the_papers(analysis: Analysis, year: int | None, version: str | None) -> Analysis:
    version = analysis.version or (version if analysis.forests else None)
    return analysis.model_copy(update={"year": analysis.year or year, "version": version})
