"""Generated cases for AdaBoost."""

from typing import Any

from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.ground.case import Case
from parity.procedures.simulated import labelled_train_and_test, optional, sample_kinds, seeds

R_FAILS_WITH = {
    "adaboost": (
        "subscript out of bounds",  # a bag that holds one class
        "missing value where TRUE/FALSE needed",  # a score or weight that is NaN
    ),
}


@st.composite
def adaboost_cases(draw: DrawFn) -> Case:
    arguments: dict[str, Any] = {
        "iter": draw(st.integers(1, 12)),
        "type": draw(st.sampled_from(["discrete", "real", "gentle"])),
    }
    arguments |= draw(
        optional(
            nu=st.sampled_from([1, 0.5]),
            bag_frac=st.sampled_from([1, 0, 0.25, 0.7]),
            loss=st.just("logistic"),
            maxdepth=st.integers(1, 5),
            cp=st.sampled_from([-1, 0, 0.05]),
            minsplit=st.sampled_from([0, 2, 5, 10]),
            minbucket=st.integers(1, 4),
            xval=st.just(0),
            maxcompete=st.integers(0, 2),
            maxsurrogate=st.integers(0, 2),
            usesurrogate=st.integers(0, 1),
            surrogatestyle=st.just(1),
            sample_kind=sample_kinds,
        )
    )
    if draw(st.integers(0, 3)) == 3:
        arguments = arguments | {"cp": -1, "minsplit": 0, "minbucket": 0, "maxdepth": draw(st.integers(1, 4))}
    if arguments["type"] == "gentle" and arguments.get("minsplit") == 0:
        arguments["minbucket"] = 1  # with 0, rpart reads memory that it never wrote, so R has no one answer
    data = draw(labelled_train_and_test(least=6, are_declared=True))  # ada stops at a level that it was not told of
    return Case("generated", "adaboost", data, arguments, draw(seeds))


STRATEGIES = {"adaboost": adaboost_cases()}
