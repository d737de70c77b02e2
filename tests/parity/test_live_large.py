"""pyimpl against live R on simulated data long or wide enough for the shortcuts that small cases never take."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from parity.ground.case import Case
from parity.judging.exact import judge_pyimpl
from parity.procedures.simulated import COLUMNS, TIMES, generators, optional, seeds
from parity.views.terminal import describe

FEW_CASES = settings(max_examples=settings().max_examples // 8)
LONG_COLUMNS = {
    "smooth": lambda rng, n: rng.normal(size=n),
    "skewed": lambda rng, n: np.round(np.exp(2 * rng.normal(size=n)), 3),
    "half zeros": lambda rng, n: np.maximum(rng.normal(size=n), 0),
    "neighbouring doubles": lambda rng, n: 1 + rng.integers(0, 2 * n, n) * 2.0**-52,
}
SHORT_COLUMNS = ["binary", "binary", "binary", "few values", "constant", "nearly constant", "ordered", "factor"]


@st.composite
def predictors(draw, n, long_kinds, n_short):
    """And a signal, which steps up near one end of a long column or in its middle."""
    rng = draw(generators)
    long = [LONG_COLUMNS[kind](rng, n) for kind in draw(st.lists(st.sampled_from(long_kinds), min_size=2, max_size=3))]
    short = [COLUMNS[kind](rng, n) for kind in rng.choice(SHORT_COLUMNS, n_short)]
    step = long[0] > np.quantile(long[0], draw(st.sampled_from([0.5, 0.002, 0.3, 0.99])))
    signal = draw(st.sampled_from([2, 0.3, 20])) * step + 2 * pd.Series(long[1]).rank(pct=True) + rng.logistic(size=n)
    X = pd.DataFrame(dict(enumerate([*long, long[0], *short]))).add_prefix("x")
    holes = rng.random(X.shape) < rng.choice([0, draw(st.sampled_from([0, 0.02, 0.3]))], X.shape[1])
    holes[:, 1] = False
    return X.mask(holes), signal


def assert_agrees(live_r, case):
    verdict = judge_pyimpl(case, live_r.answer(case))
    assert verdict.status.agrees, describe(verdict)


def labelled(X, signal, n_classes):
    frame = X.assign(y=pd.qcut(signal, n_classes, list("abcd")[:n_classes]).cat.as_unordered())
    return {"train": frame[20:], "test": frame[:20]}


@FEW_CASES
@given(data=st.data(), n=st.integers(4500, 12_000), n_classes=st.integers(2, 4))
def test_trees_whose_cuts_are_narrowed_down(live_r, data, n, n_classes):
    X, signal = data.draw(predictors(n, list(LONG_COLUMNS), 2))
    arguments = data.draw(st.sampled_from([{}, {"mincut": 1, "minsize": 2}, {"mincut": 700, "minsize": 1400}]))
    arguments = arguments | {"mindev": data.draw(st.sampled_from([0.002, 0.0007, 0.01])), "na_action": "pass"}
    assert_agrees(live_r, Case("long", "tree", labelled(X, signal, n_classes), arguments))


@FEW_CASES
@given(data=st.data(), n=st.integers(600, 9000), seed=seeds)
def test_boosting_with_predictors_counted_in_joint_bins(live_r, data, n, seed):
    X, signal = data.draw(predictors(n, ["smooth", "skewed", "half zeros"], 12))
    leaning = signal + X.iloc[:, -12:].select_dtypes("number").sum(axis=1)
    arguments = data.draw(optional(type=st.sampled_from(["real", "gentle"]), bag_frac=st.just(1), cp=st.just(-1)))
    arguments = arguments | {"iter": 3, "maxdepth": data.draw(st.integers(1, 4))}
    assert_agrees(live_r, Case("long", "adaboost", labelled(X, leaning, 2), arguments, seed))


@FEW_CASES
@given(data=st.data(), shape=st.sampled_from([(5000, 3), (300, 140), (1200, 70)]), seed=seeds)
def test_forests_past_one_word_of_codes_members_and_columns(live_r, data, shape, seed):
    (n, n_short), rng = shape, data.draw(generators)
    X, _ = data.draw(predictors(n, list(LONG_COLUMNS), n_short))
    frame = X.assign(time=TIMES[data.draw(st.sampled_from(["whole", "continuous"]))](rng, n), event=rng.random(n) < 0.6)
    arguments = data.draw(
        optional(nsplit=st.sampled_from([1, 17, 40]), samptype=st.just("swr"), importance=st.just("permute"))
    )
    arguments = arguments | {"ntree": 2, "ntime": 5, "nodesize": 5, "na_action": "impute"}
    frame = frame.astype({"event": int})
    assert_agrees(live_r, Case("long", "forest", {"train": frame[40:], "test": frame[:40]}, arguments, seed))
