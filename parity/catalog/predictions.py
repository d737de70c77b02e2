"""Cases for the models as the studies fit them."""

from collections.abc import Iterator
from typing import Any

from parity.case import Case
from parity.catalog.inputs import data, seed_of, split
from pyimpl.boost.estimator import M1


def _case(model: str, name: str, **arguments: Any) -> Case:
    frames = dict(zip(("train", "test"), split(data(name), 10), strict=True))
    return Case(f"{model}-predictions/{name}/study", f"{model}-predictions", frames, arguments, seed_of(model))


def cases() -> Iterator[Case]:
    yield _case("forest", "veteran", ntree=20, samptype="swr", nodesize=3, nsplit=0, ntime=12)
    yield _case("survival-tree", "veteran", nodesize=10, ntime=12, wanted=["nodes"])
    yield _case("node-size", "GBSG2", nodesizes=[1, 5, 30, 400], ntime=0)
    yield _case("adaboost", "TRACE", **M1, iter=20, maxdepth=2, maxcompete=0, maxsurrogate=0, wanted=["history"])
    yield _case("tree", "Pima", wanted=["nodes"])
