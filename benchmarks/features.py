"""Times each feature beside R, on one thread and on shapes that the kernels were not tuned to. All are simulated.

`python benchmarks/features.py WORD ...` runs the rows whose label holds any of the words.
"""

import sys
import warnings
from functools import partial

import numpy as np
import pandas as pd
from timing import in_r, in_turn_with_r, print_header, print_row, seconds

from parity.ground.frames import outcome_of
from parity.procedures.registry import MODELS
from pyimpl.resampling import prediction_error


def table(n, p, *, levels=0, missing=0.0, times=1000, classes=0):
    """Half the predictors are continuous. The rest have five values, or are factors with so many `levels`."""
    rng = np.random.default_rng(n + p)
    values = rng.normal(size=(n, p))
    signal = 0.5 * (values[:, 0] - values[:, 1] + values[:, -1]) + 0.4 * values[:, 0] * values[:, 2]
    X = pd.DataFrame(values).add_prefix("x")
    for name in X.columns[p // 2 :]:
        codes = pd.qcut(X[name], levels or 5, labels=False)
        X[name] = (
            pd.Categorical.from_codes(codes, [f"l{k}" for k in rng.permutation(levels)]) if levels else 1.0 * codes
        )
    X = X.mask(rng.random(X.shape) < missing) if missing else X
    if classes:
        return X.assign(y=pd.qcut(2 * signal + rng.logistic(size=n), classes, list("abcde"[:classes])).as_unordered())
    death, censoring = rng.exponential(np.exp(-signal)), rng.exponential(1.5, n)
    time = np.minimum(death, censoring)
    return X.assign(time=np.ceil(times * time) if times else time, event=(death < censoring) * 1)


def measured(n, p):
    data = table(n, p, times=0)
    return data.drop(columns=["time", "event"]).assign(y=np.log(data["time"]))


two_classes, usual, wide = partial(table, classes=2), partial(table, 3000, 12), partial(table, 200, 5000)
incomplete = partial(usual, missing=0.1)
IMPUTING = {"ntree": 100, "na_action": "impute"}
WEIGHTS = np.random.default_rng(1).uniform(0.5, 2, 3000)

# Label, model, action, data, settings, and the number of rows predicted.
FEATURES = [
    ("forest, 100 x 6", "forest", "fit", lambda: table(100, 6), {}),
    ("forest, continuous times, 3,000 x 12", "forest", "fit", lambda: table(3000, 12, times=0), {"ntree": 100}),
    ("forest, about ten distinct times", "forest", "fit", lambda: table(3000, 12, times=2), {"ntree": 200}),
    ("forest, factors of 60 levels", "forest", "fit", lambda: table(3000, 12, levels=60), {"ntree": 100}),
    ("forest, `nsplit=0`", "forest", "fit", lambda: table(1500, 12), {"ntree": 20, "nsplit": 0}),
    ("forest, 200 x 5,000", "forest", "fit", wide, {}),
    ("forest, 10% missing, imputed", "forest", "fit", incomplete, IMPUTING),
    ("forest, case weights", "forest", "fit", usual, {"ntree": 100, "case_wt": WEIGHTS}),
    ("forest, variable weights", "forest", "fit", usual, {"ntree": 100, "xvar_wt": WEIGHTS[:12]}),
    ("forest, `logrankscore`", "forest", "fit", lambda: table(1500, 12), {"ntree": 50, "splitrule": "logrankscore"}),
    ("forest, random splits", "forest", "fit", usual, {"ntree": 200, "splitrule": "random"}),
    ("forest, permutation importance", "forest", "fit", usual, {"ntree": 100, "importance": "permute"}),
    ("forest, anti importance", "forest", "fit", usual, {"ntree": 100, "importance": "anti"}),
    ("forest, random importance", "forest", "fit", usual, {"ntree": 100, "importance": "random"}),
    ("forest, importance, 200 x 5,000", "forest", "fit", wide, {"ntree": 100, "importance": "permute"}),
    ("forest, minimal depth", "forest", "minimal_depth", lambda: table(1500, 12), {"ntree": 100}),
    ("forest, .632+ with 10 samples", "forest", "pec", lambda: table(600, 12), {"ntree": 100}),
    ("forest, predict one row", "forest", "predict", lambda: table(1500, 12), {"ntree": 200}, 1),
    ("forest, predict a million", "forest", "predict", lambda: table(1500, 12), {"ntree": 20, "ntime": 50}, 10**6),
    ("forest, predict 20,000, imputed", "forest", "predict", lambda: table(1500, 12, missing=0.1), IMPUTING, 20_000),
    ("forest, importance, imputed", "forest", "fit", incomplete, IMPUTING | {"importance": "permute"}),
    ("forest, `vimp` after the fit", "forest", "vimp", usual, {"ntree": 100}),
    ("forest, `vimp` after the fit, imputed", "forest", "vimp", incomplete, IMPUTING),
    ("survival tree, 3,000 x 12", "survival-tree", "fit", usual, {}),
    ("AdaBoost, 100 x 6", "adaboost", "fit", lambda: two_classes(100, 6), {}),
    ("AdaBoost, 5,000 x 12", "adaboost", "fit", lambda: two_classes(5000, 12), {}),
    ("AdaBoost, real", "adaboost", "fit", lambda: two_classes(5000, 12), {"type": "real"}),
    ("AdaBoost, gentle", "adaboost", "fit", lambda: two_classes(5000, 12), {"type": "gentle"}),
    ("AdaBoost, logistic loss", "adaboost", "fit", lambda: two_classes(5000, 12), {"loss": "logistic"}),
    ("AdaBoost, 10% missing", "adaboost", "fit", lambda: two_classes(5000, 12, missing=0.1), {}),
    ("AdaBoost, factors of 60 levels", "adaboost", "fit", lambda: two_classes(5000, 12, levels=60), {}),
    ("AdaBoost, 200 x 5,000", "adaboost", "fit", lambda: two_classes(200, 5000), {"iter": 5}),
    ("AdaBoost, fit and `varplot`", "adaboost", "varplot", lambda: two_classes(5000, 12), {}),
    ("AdaBoost, predict one row", "adaboost", "predict", lambda: two_classes(2000, 12), {}, 1),
    ("AdaBoost, predict a million", "adaboost", "predict", lambda: two_classes(2000, 12), {"iter": 10}, 10**6),
    ("tree, 100 x 6", "tree", "fit", lambda: two_classes(100, 6), {}),
    ("tree, 50,000 x 12", "tree", "fit", lambda: two_classes(50_000, 12), {}),
    ("tree, four classes", "tree", "fit", lambda: table(50_000, 12, classes=4), {}),
    ("tree, factors of 30 levels", "tree", "fit", lambda: two_classes(50_000, 12, levels=30), {}),
    ("tree, 10% missing, passed", "tree", "fit", lambda: two_classes(50_000, 12, missing=0.1), {"na_action": "pass"}),
    ("tree, 200 x 5,000", "tree", "fit", lambda: two_classes(200, 5000), {}),
    ("tree, predict one row", "tree", "predict", lambda: two_classes(2000, 12), {}, 1),
    ("tree, predict a million", "tree", "predict", lambda: two_classes(2000, 12), {}, 10**6),
    ("tree, Gini, 3,000 x 12", "tree", "fit", lambda: two_classes(3000, 12), {"split": "gini", "mincut": 50}),
    ("regression tree, 100 x 6", "regression-tree", "fit", lambda: measured(100, 6), {}),
    ("regression tree, 5,000 x 12", "regression-tree", "fit", lambda: measured(5000, 12), {}),
    ("regression tree, 50,000 x 12", "regression-tree", "fit", lambda: measured(50_000, 12), {}),
    ("regression tree, predict a million", "regression-tree", "predict", lambda: measured(2000, 12), {}, 10**6),
]


def in_python(model, action, data, settings, n_new=0):
    """The work to be timed, and the rows to predict."""
    X, y = (
        (data.drop(columns="y"), data["y"]) if "y" in data else (data.drop(columns=["time", "event"]), outcome_of(data))
    )
    estimator, new = (
        MODELS[model].estimator(**settings, random_state=1),
        X.sample(n_new, replace=True, random_state=1, ignore_index=True),
    )
    estimator.fit(X, y)
    return {
        "fit": lambda: estimator.fit(X, y),
        "predict": lambda: estimator.predict(new),
        "varplot": lambda: estimator.fit(X, y).varplot_scores(),
        "vimp": lambda: estimator.vimp(importance="permute"),
        "minimal_depth": lambda: estimator.minimal_depth(),
        "pec": lambda: prediction_error(estimator, X, y, "Boot632plus", B=10),
    }[action], new


def shown(taken):
    return f"{1000 * taken:.3g} ms" if taken < 1 else f"{taken:.1f} s"


def main(words):
    warnings.simplefilter("ignore")
    print_header("Feature", "pyimpl", "R", "Ratio")
    for label, model, action, make, settings, *n_new in FEATURES:
        if words and not any(word in label for word in words):
            continue
        data = make()
        work, new = in_python(model, action, data, settings, *n_new)
        is_quick = model in ("tree", "regression-tree") and action == "fit"  # in R too, so there is time for turns
        request = {"model": model, "action": action, "data": data, "new": new, "settings": settings}
        taken = seconds(work)
        ask_r = partial(in_r, "time_feature", **request, repeats=21 if taken < 0.002 else 1)
        _, (theirs, ours) = in_turn_with_r(ask_r, work, rounds=5 if is_quick else 1, repeats=21 if taken < 0.05 else 3)
        print_row(label, shown(ours), shown(theirs), f"{theirs / ours:.{1 if theirs < 10 * ours else 0}f}x")


if __name__ == "__main__":
    main(sys.argv[1:])
