"""pyimpl against live R on simulated data long or wide enough for the shortcuts that small cases never take."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parity.ground.case import Case
from parity.procedures.simulated import COLUMNS, TIMES, generators, optional, seeds
from tests.live import assert_agrees

FEW_CASES = settings(max_examples=settings().max_examples // 8)
FEWER_CASES = settings(max_examples=settings().max_examples // 20)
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


@FEW_CASES
@given(data=st.data(), n=st.integers(300, 1500), seed=seeds)
def test_unpruned_boosting_whose_small_nodes_tie(live_r, data, n, seed):
    """The first few iterations have few different weights, so rounding settles both splits and classes."""
    X, signal = data.draw(predictors(n, ["smooth", "skewed", "half zeros"], 4))
    X = X.iloc[:, ::-1] if data.draw(st.booleans()) else X
    arguments = data.draw(optional(bag_frac=st.just(1), nu=st.just(1), minbucket=st.just(3)))
    arguments = arguments | {"iter": 5, "cp": -1, "minsplit": 0, "xval": 0, "maxdepth": data.draw(st.integers(4, 9))}
    assert_agrees(live_r, Case("long", "adaboost", labelled(X, signal, 2), arguments, seed))


@pytest.mark.parametrize(("n", "k", "bag_frac", "seed"), [(200, 4, 1, 93), (100, 3, 1, 47), (100, 3, 0.5, 71)])
def test_a_leaf_whose_class_only_rs_order_of_additions_decides(live_r, n, k, bag_frac, seed):
    """About one seed in 200 has such a leaf."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(1.0 * rng.integers(0, k, (n, 3))).add_prefix("x")
    frame = X.assign(y=pd.Categorical.from_codes(rng.integers(0, 2, n), ["a", "b"]))
    arguments = {"iter": 6, "cp": -1, "minsplit": 0, "xval": 0, "maxdepth": 4, "bag_frac": bag_frac}
    assert_agrees(live_r, Case("tied", "adaboost", {"train": frame, "test": frame}, arguments, seed))


def with_outcome(kind, X, signal, rng):
    if kind == "classification":
        return labelled(X, signal, rng.integers(2, 5))
    time = np.ceil(rng.choice([30, 1e6]) * rng.exponential(np.exp(-signal / signal.std())))
    event = rng.integers(0, 3, len(X))
    event = event if kind == "competing" else np.minimum(event, 1)
    frame = X.assign(y=signal) if kind == "regression" else X.assign(time=time, event=event)
    return {"train": frame[20:], "test": frame[:20]}


@pytest.mark.parametrize("kind", ["survival", "regression", "classification"])
@FEWER_CASES
@given(data=st.data(), shape=st.sampled_from([(700, 3), (6000, 3), (400, 60)]), seed=seeds)
def test_rparts_trees_with_many_rows_to_a_bin(live_r, kind, data, shape, seed):
    X, signal = data.draw(predictors(shape[0], list(LONG_COLUMNS), shape[1]))
    arguments = data.draw(optional(cp=st.just(0.002), minbucket=st.sampled_from([1, 60]), xval=st.just(3)))
    frames = with_outcome(kind, X, signal, data.draw(generators))
    assert_agrees(live_r, Case("long", f"rpart-{kind}", frames, arguments, seed))


@pytest.mark.parametrize("kind", ["competing", "regression", "classification"])
@FEWER_CASES
@given(data=st.data(), shape=st.sampled_from([(12_000, 2), (300, 140), (1500, 5)]), seed=seeds)
def test_other_forests_whose_nodes_lack_most_codes(live_r, kind, data, shape, seed):
    X, signal = data.draw(predictors(shape[0], list(LONG_COLUMNS), shape[1]))
    arguments = data.draw(
        optional(nsplit=st.sampled_from([1, 17, 0]), samptype=st.just("swr"), na_action=st.just("impute"))
    )
    frames = with_outcome(kind, X if "na_action" in arguments else X.ffill().bfill(), signal, data.draw(generators))
    if kind == "competing":  # R is quadratic in the times
        frames = {name: frame.assign(time=np.ceil(np.log2(1 + frame["time"]))) for name, frame in frames.items()}
        arguments["nsplit"] = arguments.get("nsplit") or 10
    assert_agrees(live_r, Case("long", f"{kind}-forest", frames, arguments | {"ntree": 2}, seed))


@pytest.mark.parametrize("kind", ["survival", "regression", "classification"])
def test_data_so_long_that_its_rows_are_prefetched(live_r, kind):
    """A forest then also keeps its codes by row."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({name: column(rng, 31_000) for name, column in zip("abcd", LONG_COLUMNS.values(), strict=True)})
    frames = with_outcome(kind, X, X["a"] + 2 * X["c"] + rng.logistic(size=len(X)), rng)
    assert_agrees(live_r, Case("long", f"rpart-{kind}", frames, {"cp": 0.001, "xval": 3}, 1))
    forest, arguments = ("forest", {"ntime": 5}) if kind == "survival" else (f"{kind}-forest", {})
    assert_agrees(live_r, Case("long", forest, frames, arguments | {"ntree": 2}, 1))
