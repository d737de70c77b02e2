"""Judges together the claims on one analysis, which are the figures of one run."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from parity.audit.arithmetic import Span
from parity.audit.claim import Audit, Judgement
from parity.audit.lattice import TooThinError
from parity.audit.plausibility import Cloud
from parity.audit.relations import Key, Relations, Spans
from parity.audit.results import ResultClaim
from parity.reading.names import folded

_LISTS = ("sizes", "losses")  # their length varies with the seed
_UNSETTLED = (Audit.WITHIN_SEED_VARIATION, Audit.CANNOT_BE_CHECKED)


class _Stated(NamedTuple):
    label: str
    place: int
    name: str
    values: list[Any]


_Objection = Callable[[Sequence[_Stated]], str | None]


def judge_together(claims: Mapping[str, tuple[int, ResultClaim]], relations: Relations) -> dict[str, Judgement]:
    """Each claim alone, and then with the others. A figure that every seed gives needs no company."""
    judgements = {
        label: claim.set_against([run[place] for run in relations.runs]) for label, (place, claim) in claims.items()
    }
    varying = {label: claims[label] for label, own in judgements.items() if own.finding in _UNSETTLED}
    one_run = _OneRun(varying, relations)
    return judgements | {label: Judgement.together([judgements[label], one_run.judge(label)]) for label in varying}


class _OneRun:
    """`claims` are those with no figure outside the seeds' range, by label and with their step's place."""

    def __init__(self, claims: Mapping[str, tuple[int, ResultClaim]], relations: Relations) -> None:
        self._relations, self._too_thin = relations, False
        self._failed: dict[str, Judgement] = {}
        self._stated = [
            _Stated(label, place, name, values)
            for label, (place, claim) in claims.items()
            for name, values in claim.stated.items()
        ]
        tests = {Audit.INCONSISTENT: self._contradiction, Audit.NOT_REPRODUCED: self._implausibility}
        # The narrowest first, so that a claim that is wrong by itself casts no doubt on the others.
        scopes: tuple[Callable[[_Stated], Any], ...] = (lambda each: each.label, lambda each: each.place, bool)
        for scope, (finding, objection) in itertools.product(scopes, tests.items()):
            for group in dict.fromkeys(map(scope, self._stated)):
                self._blame([each for each in self._sound() if scope(each) == group], finding, objection)
        self._cloud = Cloud(spans, relations.runs) if (spans := _spans(self._sound())) else None

    def judge(self, label: str) -> Judgement:
        if label in self._failed:
            return self._failed[label]
        sound = self._sound()
        others = len({each.label for each in sound}) - 1
        omitted = ["whether any seed gives exactly what is stated, since the analysis names none"]
        if len(sound) > 1 and any(each.name == "top" for each in sound):
            omitted.append("whether the leading predictors go with the other figures")
        if self._too_thin:
            omitted.append("whether a table of whole numbers gives rates with so many decimals")
        lines = []
        if sum(len(each.values) for each in sound if each.name != "top") > 1 and self._cloud:
            if self._cloud.has_enough_seeds:
                company = f", with those of {others:,} other claim{'s' * (others > 1)}" * bool(others)
                lines.append(f"The figures fit together as those of one run{company}.")
            else:
                omitted.append(
                    f"whether all the run's figures are plausible together, since only {self._cloud.n_seeds:,} seeds "
                    "give such figures. Give more --seeds"
                )
        return Judgement(Audit.WITHIN_SEED_VARIATION, lines, tuple(omitted))

    def _sound(self) -> list[_Stated]:
        return [each for each in self._stated if each.label not in self._failed]

    def _blame(self, stated: list[_Stated], finding: Audit, objection: _Objection) -> None:
        """Every claim with a part in a conflict fails, since nothing says which of them is wrong."""
        suspects: list[list[_Stated]] = [[]]
        for suspect in suspects:  # which grows: a claim that has failed may conflict with yet others
            while (sound := [each for each in stated if each.label not in self._failed]) and objection(sound + suspect):
                conflict = _smallest(sound + suspect, objection)
                if not (
                    labels := list(dict.fromkeys(each.label for each in conflict if each.label not in self._failed))
                ):
                    break
                for label in labels:
                    figures = "; ".join(_describe(each, label) for each in conflict)
                    verb = "No run can give" if finding == Audit.INCONSISTENT else "No seed comes near"
                    self._failed[label] = Judgement(finding, [f"{verb} {figures}: {objection(conflict)}."])
                    suspects.append([each for each in stated if each.label == label])

    def _contradiction(self, stated: Sequence[_Stated]) -> str | None:
        if reason := next(_restatements(stated), None):
            return reason
        try:
            return self._relations.broken(_spans(stated))
        except TooThinError:
            self._too_thin = True
            return None

    def _implausibility(self, stated: Sequence[_Stated]) -> str | None:
        spans = _spans(stated)
        without_lists = {key: own for key, own in spans.items() if key[1] not in _LISTS}
        parts = [spans] if len(without_lists) == len(spans) else [spans, without_lists]
        return next(filter(None, (Cloud(part, self._relations.runs).objection() for part in parts if part)), None)


def _by_key(stated: Sequence[_Stated]) -> dict[Key, list[list[Any]]]:
    found: dict[Key, list[list[Any]]] = {}
    for each in stated:
        found.setdefault((each.place, each.name), []).append(each.values)
    return found


def _shared(lists: list[list[Any]]) -> list[Span]:
    """What every statement of a figure allows."""
    return [(max(each.low for each in same), min(each.high for each in same)) for same in zip(*lists, strict=False)]


def _spans(stated: Sequence[_Stated]) -> Spans:
    return {key: _shared(lists) for key, lists in _by_key(stated).items() if key[1] != "top"}


def _restatements(stated: Sequence[_Stated]) -> Iterator[str]:
    for (_, name), lists in _by_key(stated).items():
        if name == "top":
            sets = sorted((set(map(folded, names)) for names in lists), key=len)
            if not all(fewer <= more for fewer, more in itertools.pairwise(sets)):
                yield "a step ranks the predictors in one way"
        elif len(set(map(len, lists))) > 1 or any(low > high for low, high in _shared(lists)):
            yield f"a step has one value of {name}. Give the figures of another run an analysis of their own"


def _smallest(stated: list[_Stated], objection: _Objection) -> list[_Stated]:
    """Leaves out all that the objection does not need, many at a time while that works."""
    size = len(stated)
    while size > 1:
        size = (size + 1) // 2
        for start in reversed(range(0, len(stated), size)):
            if (fewer := stated[:start] + stated[start + size :]) and objection(fewer):
                stated = fewer
    return stated


def _describe(stated: _Stated, label: str) -> str:
    return f"{stated.name} {' '.join(map(str, stated.values))}" + f" in {stated.label}" * (stated.label != label)
