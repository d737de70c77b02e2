"""Which of the R packages that were loaded a reader needs to hear of."""

import re
from collections.abc import Iterable
from dataclasses import replace

from parity.golden.store import Found
from parity.ground.fixture import Answer

# Those of docs/r-defects.md. So many packages load the later ones that they count only if the code names them.
_SELDOM_LOADED = ("randomForestSRC", "pec", "ada", "tree")
WITH_DEFECTS = (*_SELDOM_LOADED, "rpart", "survival", "riskRegression", "prodlim", "ranger", "survAUC")


def narrowed(found: Found, source: str) -> Found:
    """With the packages that the R `source` names, and not the dozens that those load.

    One with a defect stays, since a script may reach it through another, such as caret. So does one whose version is
    not the fixture's, which may be why the answer changed.
    """
    now, before = found.answer.evidence.versions, (found.recorded or found.answer).evidence.versions
    kept = {"R", *_SELDOM_LOADED, *re.findall(r"[A-Za-z][\w.]*", source)}

    def narrow(answer: Answer, names: set[str]) -> Answer:
        versions = {name: version for name, version in answer.evidence.versions.items() if name in names}
        return replace(answer, evidence=replace(answer.evidence, versions=versions))

    changed = {name for name in before if now.get(name, before[name]) != before[name]}
    return Found(narrow(found.answer, kept), found.recorded and narrow(found.recorded, kept | changed), found.accept)


def defect_advice(names: Iterable[str]) -> list[str]:
    if not (used := [name for name in names if name in WITH_DEFECTS]):
        return []
    return [
        f"R used {' and '.join(used)}, where some figures are known to be wrong (see docs/r-defects.md). "
        "pyimpl puts those right by default, and gives R's with r_defects=True."
    ]
