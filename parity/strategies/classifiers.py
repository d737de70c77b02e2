"""Cases for AdaBoost and classification trees."""

from typing import Any

from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.case import Case
from parity.strategies.data import (
    awkward_new_rows,
    labelled_rows,
    optional,
    seeds,
    sizes,
)

_SAMPLE_KINDS = st.sampled_from(["Rejection", "Rounding"])


@st.composite
def _labelled_train_and_test(
    draw: DrawFn, least: int, n_classes: int = 2, are_declared: bool = False
) -> dict[str, Any]:
    n, n_new = draw(sizes(least, 500)), draw(st.sampled_from([25, 1, 2]))
    frame = draw(labelled_rows(n + n_new, n_classes))
    data: dict[str, Any] = draw(awkward_new_rows(frame[:n], frame[n:], are_declared))
    return data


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
            sample_kind=_SAMPLE_KINDS,
        )
    )
    if draw(st.integers(0, 3)) == 3:
        arguments = arguments | {"cp": -1, "minsplit": 0, "minbucket": 0, "maxdepth": draw(st.integers(1, 4))}
    if arguments["type"] == "gentle" and arguments.get("minsplit") == 0:
        arguments["minbucket"] = 1  # with 0, rpart reads memory that it never wrote, so R has no one answer
    data = draw(_labelled_train_and_test(least=6, are_declared=True))  # ada stops at a level that it was not told of
    return Case("generated", "adaboost", data, arguments, draw(seeds))


@st.composite
def classification_tree_cases(draw: DrawFn) -> Case:
    data = draw(_labelled_train_and_test(least=2, n_classes=draw(st.sampled_from([2, 2, 3, 4]))))
    arguments = draw(st.sampled_from([{}, {"mincut": 8}, {"minsize": 4}, {"mincut": 1, "minsize": 2}, {"minsize": 30}]))
    arguments = arguments | draw(
        optional(
            mindev=st.sampled_from([0, 0.002, 0.05]),
            na_action=st.just("pass"),
            prune=st.sampled_from(["misclass", "deviance"]),
            folds=st.integers(2, 5),
            sample_kind=_SAMPLE_KINDS,
        )
    )
    return Case("generated", "tree", data, arguments, draw(seeds))
