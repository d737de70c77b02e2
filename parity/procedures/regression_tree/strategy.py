"""Generated cases for regression trees."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from parity.ground.case import Case
from parity.procedures.simulated import Kinds, generators, labelled_train_and_test, seeds
from parity.procedures.tree import strategy as of_classes

R_FAILS_WITH = {"regression-tree": (*of_classes.R_FAILS_WITH["tree"], "a split node without children")}

NOISE: Kinds = {
    "continuous": lambda rng, n: rng.normal(size=n),
    "tied": lambda rng, n: rng.integers(0, 3, n) * 1.0,
    "tenths": lambda rng, n: rng.integers(0, 20, n) / 10,
    "skewed": lambda rng, n: np.exp(3 * rng.normal(size=n)),
    "none": lambda rng, n: np.zeros(n),
}


@st.composite
def regression_tree_cases(draw: DrawFn) -> Case:
    """The outcome is the class of `labelled_rows`, which leans on a predictor, with noise, in some unit and offset."""
    arguments, rng = draw(of_classes.tree_arguments(["deviance"])), draw(generators)
    data = draw(labelled_train_and_test(least=2, n_classes=4))
    noise = NOISE[draw(st.sampled_from(list(NOISE)))]
    offset, unit = draw(st.sampled_from([0, 0, 100, -1e6])), draw(st.sampled_from([1, 1, 1e-3, 1e5]))
    for name, frame in data.items():
        data[name] = frame.assign(y=(frame["y"].cat.codes + noise(rng, len(frame)) + offset) * unit)
        # R can leave a node without children at neighbouring doubles, and cv.tree may then never end.
        if "prune" in arguments:
            data[name] = data[name].round(dict.fromkeys(frame.select_dtypes(float), 9))
    return Case("generated", "regression-tree", data, arguments, draw(seeds))


STRATEGIES = {"regression-tree": regression_tree_cases()}
