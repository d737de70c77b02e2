"""Simulated survival data, awkward on purpose: ties, heavy censoring, tiny n, constant columns, rare levels."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from parity.case import Case

seeds = st.integers(-(2**31) + 1, 2**31 - 1)
generators = st.integers(0, 2**32).map(np.random.default_rng)


def sizes(least=1, most=700):
    return (
        st.integers(least, least + 7)
        | st.integers(least, 60)
        | st.integers(60, min(200, most))
        | st.integers(least, most)
    )


def _factor(rng, n, n_levels, ordered=False, rare=False):
    codes = (rng.random(n) ** (4 if rare else 1) * n_levels).astype(int)
    return pd.Categorical.from_codes(codes, [f"l{level}" for level in rng.permutation(n_levels)], ordered)


COLUMNS = {
    "binary": lambda rng, n: rng.integers(0, 2, n),
    "few values": lambda rng, n: rng.integers(-2, 3, n),
    "about nsplit values": lambda rng, n: rng.integers(0, 12, n) / 4,
    "continuous": lambda rng, n: rng.normal(size=n),
    "equal but for rounding": lambda rng, n: rng.integers(0, 7, n) * 0.1 + rng.integers(0, 4, n) * 0.1,
    "logical": lambda rng, n: rng.random(n) < 0.3,
    "constant": lambda rng, n: np.ones(n),
    "nearly constant": lambda rng, n: (rng.random(n) < 0.04) * 1.0,
    "ordered": lambda rng, n: _factor(rng, n, rng.integers(2, 16), ordered=True),
    "factor": lambda rng, n: _factor(rng, n, rng.integers(1, 8)),
    "rare levels": lambda rng, n: _factor(rng, n, rng.integers(3, 14), rare=True),
    "many levels": lambda rng, n: _factor(rng, n, rng.choice([31, 32, 33, 64, 65, 100])),
}
TIMES = {
    "tied, from 0": lambda rng, n: rng.integers(0, 4, n) * 1.0,
    "whole": lambda rng, n: rng.integers(1, 40, n) * 1.0,
    "continuous": lambda rng, n: rng.exponential(100, n),
    "all equal": lambda rng, n: np.full(n, 5.0),
    "tied but for rounding": lambda rng, n: rng.integers(1, 9, n) * 0.1 + rng.integers(0, 3, n) * 0.1,
    "variance near 1e-9": lambda rng, n: rng.integers(1, 20, n) * 1e-5,
}


@st.composite
def outcomes(draw, n=None):
    """Columns time and event, with at least one event."""
    n, rng = n or draw(sizes()), draw(generators)
    event = rng.random(n) < draw(st.sampled_from([0.6, 0.1, 0.9, 1.0]))
    event[0] = True
    return pd.DataFrame({"time": TIMES[draw(st.sampled_from(list(TIMES)))](rng, n), "event": event.astype(int)})


@st.composite
def cohorts(draw, n=None, kinds=tuple(COLUMNS)):
    frame, rng = draw(outcomes(n)), draw(generators)
    for j, kind in enumerate(draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=7))):
        frame[f"{kind} {j}"] = COLUMNS[kind](rng, len(frame))
    if draw(st.booleans()):
        frame["twin"] = frame.iloc[:, 2]
    if draw(st.integers(0, 4)) == 4:
        frame = frame.iloc[np.append(0, rng.integers(0, len(frame), len(frame) - 1))].reset_index(drop=True)
    return frame


def _optional(**arguments):
    return st.fixed_dictionaries({}, optional=arguments)


_GRIDS = st.sampled_from([0, 1, 2, 7, 150]) | st.lists(st.integers(0, 50), min_size=2, max_size=5).map(sorted)
_TREE_ARGUMENTS = {"nodedepth": st.integers(0, 6), "ntime": _GRIDS, "seed": st.integers(-(10**7), 10**7)}


@st.composite
def _train_and_test(draw):
    n, n_new = draw(sizes()), draw(st.sampled_from([0, 1, 2, 15]))
    frame = draw(cohorts(n + n_new))
    if draw(st.integers(0, 3)) == 3:
        holes = draw(generators).random(frame.shape) < 0.04
        holes[[0, -1]] = False
        frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool), "boolean")).mask(holes)
    return {"train": frame[:n]} | ({"test": frame[n:]} if n_new else {})


@st.composite
def forest_cases(draw):
    data = draw(_train_and_test())
    arguments = {"ntree": draw(st.integers(1, 12)), "nodesize": draw(st.sampled_from([1, 2, 3, 5, 15]))}
    arguments |= draw(
        _optional(
            mtry=st.integers(1, 9),
            nsplit=st.sampled_from([0, 1, 2, 3, 7, 15, 40]),
            use_uno=st.booleans(),
            **_TREE_ARGUMENTS,
        )
    )
    sampling = draw(st.sampled_from(["swor", "swr", "swor", "swr", "none", "by.user"]))
    if sampling == "by.user":
        n = len(data["train"].dropna())
        data["samp"] = draw(generators).multinomial(n, np.full(n, 1 / n), arguments["ntree"]).T
    if sampling in ("none", "by.user"):
        arguments["bootstrap"] = sampling
    else:
        arguments |= {"samptype": sampling} | draw(_optional(sampsize=st.integers(1, 2 * len(data["train"]))))
    return Case("generated", "forest", data, arguments, draw(seeds))


@st.composite
def tree_cases(draw):
    arguments = draw(_optional(nodesize=st.integers(1, 10), **_TREE_ARGUMENTS))
    return Case("generated", "survival-tree", draw(_train_and_test()), arguments, draw(seeds))


RISKS = {
    "tied": lambda rng, n: rng.integers(0, 4, n) * 1.0,
    "continuous": lambda rng, n: rng.normal(size=n),
    "constant": lambda rng, n: np.zeros(n),
    "nearly tied": lambda rng, n: rng.integers(0, 8, n) * 7e-10,
}


@st.composite
def scored_rows(draw, least=2, most=700):
    frame = draw(outcomes(draw(sizes(least, most))))
    return frame.assign(risk=RISKS[draw(st.sampled_from(list(RISKS)))](draw(generators), len(frame)))


@st.composite
def concordance_cases(draw):
    data = {"scored": draw(scored_rows())}
    convention = draw(st.sampled_from(["harrell", "uno", "randomForestSRC", "randomForestSRC-uno", "pec"]))
    arguments = {"convention": convention}
    if convention in ("harrell", "uno", "pec"):
        arguments |= draw(_optional(tau=st.sampled_from(sorted(set(data["scored"]["time"])))))
    if convention == "pec":
        switches = dict.fromkeys(("tied_predictions_in", "tied_outcome_in", "tied_match_in"), st.booleans())
        arguments |= draw(_optional(weight=st.just("none"), **switches))
    if convention == "randomForestSRC-uno" and draw(st.booleans()):
        data["train"] = draw(outcomes())
    return Case("generated", "concordance", data, arguments)


@st.composite
def brier_cases(draw):
    scored, rng = draw(outcomes(draw(sizes(2)))), draw(generators)
    scored.loc[1, "time"] = scored["time"].max() or 1.0  # some follow-up
    longest = scored["time"].max()
    observed = rng.choice(scored["time"], draw(st.integers(0, 6)))
    times = np.unique([longest / 2, *observed, *rng.uniform(0, 1.3 * longest, draw(st.integers(1, 4)))])
    arguments = {"convention": draw(st.sampled_from(["pec", "randomForestSRC"]))}
    data = {"scored": scored, "times": times, "survival": rng.random((len(scored), len(times)))}
    if arguments["convention"] == "pec":
        arguments |= draw(_optional(start=st.just(longest / 5), end=st.just(longest / 2.5)))
    elif draw(st.booleans()):
        data["train"] = draw(outcomes(draw(sizes(2))))
    return Case("generated", "brier", data, arguments)


@st.composite
def cox_cases(draw):
    """Enough censored rows for R's fit to converge."""
    n, rng = draw(st.integers(80, 400)), draw(generators)
    time = TIMES[draw(st.sampled_from(["tied, from 0", "whole", "continuous"]))](rng, n)
    scored = pd.DataFrame(
        {"time": time, "event": rng.integers(0, 2, n), "linked": time + rng.normal(0, 2 * time.std(), n)}
    )
    for kind in draw(st.lists(st.sampled_from(["binary", "few values", "continuous", "logical"]), unique=True)):
        scored[kind] = COLUMNS[kind](rng, n)
    if draw(st.booleans()):
        scored["factor"] = _factor(rng, n, 3, ordered=draw(st.booleans()))
    times = np.unique([*rng.choice(time, 4), time.max()])
    data = {"scored": scored, "times": times, "survival": rng.random((n, len(times)))}
    return Case("generated", "brier-cox", data, {"convention": "pec-cox"})


def curve_cases():
    return outcomes().map(lambda scored: Case("generated", "survival-curve", {"scored": scored}))


@st.composite
def logrank_cases(draw):
    """Each group has an early event and a late censoring, or R's variance matrix would be singular."""
    n_groups = draw(st.integers(2, 5))
    scored = draw(outcomes())
    groups = np.arange(n_groups)
    anchors = pd.DataFrame(
        {"time": np.repeat([0, scored["time"].max() + 1], n_groups), "event": np.repeat([1, 0], n_groups)}
    )
    labels = np.concatenate([groups, groups, draw(generators).integers(0, n_groups, len(scored))])
    return Case("generated", "logrank", {"scored": pd.concat([anchors, scored]).assign(group=labels)})


@st.composite
def random_cases(draw):
    arguments = {"sample_kind": draw(st.sampled_from(["Rejection", "Rounding"])), "replace": draw(st.booleans())}
    data = {}
    if draw(st.booleans()):
        n, rng = draw(st.integers(1, 12) | st.integers(190, 500)), draw(generators)
        data["prob"] = rng.integers(0, 4, n) * 1.0 if draw(st.booleans()) else rng.random(n)
        data["prob"][0] = 1
        available = np.count_nonzero(data["prob"])
    else:
        n = available = draw(st.integers(1, 70) | st.sampled_from([32768, 32769, 65536, 65537, 10**7 + 1, 2**31 - 1]))
    arguments |= {"x": n, "size": draw(st.integers(0, 60 if arguments["replace"] else min(available, 300)))}
    return Case("generated", "random", data, arguments, draw(seeds))


_CLASSIFIER_COLUMNS = tuple(kind for kind in COLUMNS if kind != "many levels")
_SAMPLE_KINDS = st.sampled_from(["Rejection", "Rounding"])


@st.composite
def labelled_rows(draw, n, n_classes=2):
    """The first rows hold one class each, and the outcome leans on the first predictor."""
    frame, rng = draw(cohorts(n, _CLASSIFIER_COLUMNS)).drop(columns=["time", "event"]), draw(generators)
    lean = pd.factorize(frame.iloc[:, 0], sort=True)[0]
    drawn = rng.random(n) ** draw(st.sampled_from([1, 4])) * 0.999
    codes = (
        np.where(rng.random(n) < draw(st.sampled_from([0, 0.5, 0.9])), lean / (lean.max() + 1), drawn) * n_classes
    ).astype(int)
    codes[:2] = 0, n_classes - 1
    if draw(st.integers(0, 2)) == 2:
        holes = rng.random(frame.shape) < draw(st.sampled_from([0.03, 0.2]))
        holes[:2] = holes[holes.all(axis=1)] = False
        frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool), "boolean")).mask(holes)
    return frame.assign(y=pd.Categorical.from_codes(codes, list("abcd")[:n_classes]))


@st.composite
def _labelled_train_and_test(draw, least, n_classes=2):
    n, n_new = draw(sizes(least, 500)), draw(st.sampled_from([1, 2, 25]))
    frame = draw(labelled_rows(n + n_new, n_classes))
    test = frame[n:].copy()
    if draw(st.booleans()) and test.iloc[:, 0].dtype.kind != "b":  # a gap where training may have had none
        test.isetitem(0, test.iloc[:, 0].mask(np.arange(n_new) == 1))
    return {"train": frame[:n], "test": test}


@st.composite
def adaboost_cases(draw):
    arguments = {"iter": draw(st.integers(1, 12)), "type": draw(st.sampled_from(["discrete", "real", "gentle"]))}
    arguments |= draw(
        _optional(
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
    return Case("generated", "adaboost", draw(_labelled_train_and_test(least=6)), arguments, draw(seeds))


@st.composite
def classification_tree_cases(draw):
    data = draw(_labelled_train_and_test(least=2, n_classes=draw(st.sampled_from([2, 2, 3, 4]))))
    arguments = draw(st.sampled_from([{}, {"mincut": 8}, {"minsize": 4}, {"mincut": 1, "minsize": 2}, {"minsize": 30}]))
    arguments = arguments | draw(
        _optional(
            mindev=st.sampled_from([0, 0.002, 0.05]),
            na_action=st.just("pass"),
            prune=st.sampled_from(["misclass", "deviance"]),
            folds=st.integers(2, 5),
            sample_kind=_SAMPLE_KINDS,
        )
    )
    return Case("generated", "tree", data, arguments, draw(seeds))


@st.composite
def table_cases(draw):
    n, rng = draw(sizes()), draw(generators)
    shares = st.sampled_from([0, 0.1, 0.5, 1])
    scored = pd.DataFrame({name: (rng.random(n) < draw(shares)) * 1 for name in ("y", "predicted")})
    arguments = {"positive": draw(st.integers(0, 1))} | draw(_optional(confidence=st.sampled_from([0.8, 0.99])))
    return Case("generated", "classification-table", {"scored": scored}, arguments)
