"""Generated cases for classification trees."""

from typing import Any

from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.ground.case import Case
from parity.procedures.simulated import labelled_train_and_test, optional, sample_kinds, seeds

R_FAILS_WITH = {
    "tree": (
        "can not prune singlenode tree",
        "maximum depth reached",  # past 30, or without end when a midpoint rounds onto the largest value
        "tree is too big",  # the same, in a fold
        "no observations from which to fit",  # every row fell into one fold
    ),
}


@st.composite
def tree_arguments(draw: DrawFn, methods: list[str]) -> dict[str, Any]:
    sizes = draw(st.sampled_from([{}, {"mincut": 8}, {"minsize": 4}, {"mincut": 1, "minsize": 2}, {"minsize": 30}]))
    return sizes | draw(
        optional(
            mindev=st.sampled_from([0, 0.002, 0.05]),
            na_action=st.just("pass"),
            prune=st.sampled_from(methods),
            folds=st.integers(2, 5),
            sample_kind=sample_kinds,
        )
    )


@st.composite
def classification_tree_cases(draw: DrawFn) -> Case:
    data = draw(labelled_train_and_test(least=2, n_classes=draw(st.sampled_from([2, 2, 3, 4]))))
    arguments = draw(tree_arguments(["misclass", "deviance"]))
    if arguments.get("na_action") != "pass":  # R refuses the Gini index with missing values
        arguments |= draw(optional(split=st.just("gini")))
    return Case("generated", "tree", data, arguments, draw(seeds))


STRATEGIES = {"tree": classification_tree_cases()}
