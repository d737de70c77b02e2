"""Ports for the judge. Those under "Right" are R's models on other seeds, and each of the rest adds one fault."""

import ctypes
import os
import time

import numpy as np
import pandas as pd
from scipy.special import expit

from pyimpl import AdaBoost, ClassificationTree, RandomSurvivalForest, SurvivalTree, survival_outcome

# Right


class OtherSeeds:
    def fit(self, X, y):
        self.random_state += 777_777
        self.adjust()
        return super().fit(*self.training(X, y))

    def adjust(self):
        pass

    def training(self, X, y):
        return X, y


class Forest(OtherSeeds, RandomSurvivalForest):
    pass


class Survival(OtherSeeds, SurvivalTree):
    pass


class Boost(OtherSeeds, AdaBoost):
    pass


class Tree(OtherSeeds, ClassificationTree):
    pass


class Bare:
    """It offers only predictions, so that no other output gives a fault away."""

    def __init__(self, ntree=500, na_action="omit", random_state=None):
        self.ntree, self.na_action, self.random_state = ntree, na_action, random_state

    def fit(self, X, y):
        self.model = Forest(self.ntree, na_action=self.na_action, random_state=self.random_state).fit(X, y)
        self.unique_times_, self.X = self.model.unique_times_, X
        return self

    def predict_survival_function(self, X):
        return self.spoil(self.model.predict_survival_function(X, return_array=True), X)

    def spoil(self, survival, X):
        return survival


class BareBoost:
    def __init__(self, iter=50, random_state=None):
        self.iter, self.random_state = iter, random_state

    def fit(self, X, y):
        self.model = Boost(self.iter, random_state=self.random_state).fit(X, y)
        self.classes_ = self.model.classes_
        return self

    def predict_proba(self, X):
        second = self.spoil(self.model.predict_proba(X)[:, 1], X)
        return np.column_stack([1 - second, second])

    def spoil(self, second, X):
        return second


def changed(base, **settings):
    return type("Changed", (base,), {"adjust": lambda self: self.set_params(**settings)})


def trained_on(base, change):
    return type("TrainedOn", (base,), {"training": staticmethod(change)})


def spoilt(base, spoil):
    return type("Spoilt", (base,), {"spoil": spoil})


def with_method(base, name, change):
    """`change` is given the model and the right result."""

    def method(self, *arguments, **keywords):
        return change(self, getattr(base, name)(self, *arguments, **keywords))

    return type("WithMethod", (base,), {name: method})


def with_property(base, name, change):
    return type("WithProperty", (base,), {name: property(lambda self: change(self, getattr(base, name).fget(self)))})


def with_attribute(base, name, change):
    def fit(self, X, y):
        base.fit(self, X, y)
        setattr(self, name, change(self, getattr(self, name), X, y))
        return self

    return type("WithAttribute", (base,), {"fit": fit})


def _at_end(self, survival, X):
    return np.where(self.unique_times_ == self.unique_times_[-1], 0, survival)


def _in_one_row(self, survival, X):
    return np.where((X["age"] == self.X["age"].max()).to_numpy()[:, None], survival**0.3, survival)


def _in_one_level(self, survival, X):
    return np.where((X["tgrade"] == X["tgrade"].cat.categories[0]).to_numpy()[:, None], survival**1.8, survival)


def _flat_when_late(self, survival, X):
    return np.maximum(survival, survival[:, [int(0.93 * survival.shape[1])]])


def _if_incomplete(wrong):
    return lambda self, right, X: np.where(X.isna().any(axis=1).to_numpy(), wrong(right).T, right.T).T


class IgnoresSeed(Bare):
    def fit(self, X, y):
        self.random_state = 5
        return super().fit(X, y)


class SometimesRaises(Bare):
    def fit(self, X, y):
        assert self.random_state == 1 or self.random_state % 3
        return super().fit(X, y)


class BrokenDelegate(Bare):
    def __getattr__(self, name):
        if name == "oob_error_":
            return self.model.oob_eror_
        raise AttributeError(name)


class BrokenProperty(RandomSurvivalForest):
    @property
    def inbag_(self):
        return self.in_bag_


class FillsWithMedians(BareBoost):
    def predict_proba(self, X):
        return super().predict_proba(X.fillna(X.median()))


class ByPosition(Tree):
    def predict_proba(self, X):
        return super().predict_proba(X.set_axis(X.columns[::-1], axis="columns"))


# Each is (the job it is compared on, the port).
WRONG = {
    "mortality 2% too high": ("forest", with_method(Forest, "predict", lambda self, risk: risk * 1.02)),
    "mortality as a mean": (
        "forest",
        with_method(Forest, "predict", lambda self, risk: risk / len(self.unique_times_)),
    ),
    "rows come back sorted": ("forest", with_method(Forest, "predict", lambda self, risk: np.sort(risk))),
    "survival as exp(-hazard)": (
        "small nodes",
        type(
            "FromHazard",
            (Forest,),
            {
                "predict_survival_function": lambda self, X: np.exp(
                    -self.predict_cumulative_hazard_function(X, return_array=True)
                )
            },
        ),
    ),
    "hazard not accumulated": (
        "forest",
        with_method(Forest, "predict_cumulative_hazard_function", lambda self, chf: np.diff(chf, prepend=0)),
    ),
    "in-sample for out of bag": (
        "forest",
        with_attribute(Forest, "oob_prediction_", lambda self, right, X, y: self.predict(X)),
    ),
    "C for the error": ("forest", with_attribute(Forest, "oob_error_", lambda self, error, X, y: 1 - error)),
    "error without Uno's weights": ("forest", changed(Forest, use_uno=False)),
    "in-sample curves for out of bag": (
        "forest",
        with_property(Forest, "oob_survival_function_", lambda self, right: self.predict_training()[0].survival),
    ),
    "bags drawn with replacement": ("forest", changed(Forest, samptype="swr")),
    "leaf curves upside down": ("forest", with_property(Forest, "leaf_survival_", lambda self, right: 1 - right)),
    "a coarser time grid": ("forest", changed(Forest, ntime=30)),
    "every predictor tried": ("forest", changed(Forest, mtry=8)),
    "one cut tried": ("forest", changed(Forest, nsplit=1)),
    "times in years": (
        "forest",
        trained_on(Forest, lambda X, y: (X, survival_outcome(y["time"] / 365.25, y["event"]))),
    ),
    "importance in percent": (
        "importance",
        with_attribute(Forest, "feature_importances_", lambda self, right, X, y: 100 * right),
    ),
    "another kind of importance": ("importance", changed(Forest, importance="anti")),
    "survival ends at 0": ("forest", spoilt(Bare, _at_end)),
    "survival flat when late": ("forest", spoilt(Bare, _flat_when_late)),
    "survival rises again": ("forest", spoilt(Bare, lambda self, right, X: np.where(right < 0.3, 1, right))),
    "wrong for the oldest": ("forest", spoilt(Bare, _in_one_row)),
    "wrong in one level": ("forest", spoilt(Bare, _in_one_level)),
    "curves shrunk to their mean": (
        "forest",
        spoilt(Bare, lambda self, right, X: 0.75 * right + 0.25 * right.mean(axis=0)),
    ),
    "curves rounded": ("forest", spoilt(Bare, lambda self, right, X: (right * 5).round() / 5)),
    "NaN in a row": ("forest", spoilt(Bare, lambda self, right, X: np.where(right[:, -1:] < 0.2, np.nan, right))),
    "a third of the trees": ("forest", lambda ntree, random_state: Bare(ntree // 3, random_state=random_state)),
    "seed ignored": ("forest", IgnoresSeed),
    "raises on some seeds": ("forest", SometimesRaises),
    "broken delegate": ("forest", BrokenDelegate),
    "incomplete rows too healthy": ("imputed", spoilt(Bare, _if_incomplete(np.sqrt))),
    "survival tree with larger nodes": ("survival-tree", changed(Survival, nodesize=25)),
    "survival tree without its last row": ("survival-tree", trained_on(Survival, lambda X, y: (X[:-1], y[:-1]))),
    "survival tree with events swapped": (
        "survival-tree",
        trained_on(Survival, lambda X, y: (X, survival_outcome(y["time"], ~y["event"]))),
    ),
    "score of the wrong sign": ("adaboost", with_method(Boost, "decision_function", lambda self, score: -score)),
    "the textbook's score": ("adaboost", with_method(Boost, "decision_function", lambda self, score: 2 * score)),
    "the textbook's stage weights": ("adaboost", with_attribute(Boost, "alpha_", lambda self, right, X, y: 2 * right)),
    "case weights not normalised": (
        "adaboost",
        with_attribute(Boost, "weights_", lambda self, right, X, y: len(X) * right),
    ),
    "labels from a cut at 0.45": (
        "adaboost",
        type("Cut", (Boost,), {"predict": lambda self, X: self.classes_[1 * (self.predict_proba(X)[:, 1] > 0.45)]}),
    ),
    "labels in capitals": (
        "adaboost",
        with_method(Boost, "predict", lambda self, labels: np.char.upper(labels.astype(str))),
    ),
    "training error for out of bag": (
        "adaboost",
        with_property(Boost, "oob_error_", lambda self, right: self.error_curve().error),
    ),
    "more shrinkage": ("adaboost", changed(Boost, nu=0.08)),
    "larger bags": ("adaboost", changed(Boost, bag_frac=0.25)),
    "stumps": ("adaboost", changed(Boost, maxdepth=1)),
    "probability without the 2": (
        "adaboost",
        spoilt(BareBoost, lambda self, right, X: expit(self.model.decision_function(X))),
    ),
    "probability clipped": ("adaboost", spoilt(BareBoost, lambda self, right, X: right.clip(0.25, 0.75))),
    "incomplete rows reversed": ("incomplete", spoilt(BareBoost, _if_incomplete(lambda right: 1 - right))),
    "incomplete rows given a half": ("incomplete", spoilt(BareBoost, _if_incomplete(lambda right: 0 * right + 0.5))),
    "medians for surrogates": ("incomplete", FillsWithMedians),
    "incomplete rows dropped": (
        "incomplete",
        trained_on(Boost, lambda X, y: (X.dropna(), y[X.notna().all(axis=1)])),
    ),
    "probabilities smoothed": ("tree", with_method(Tree, "predict_proba", lambda self, right: 0.98 * right + 0.01)),
    "columns by position": ("tree", ByPosition),
    "never pruned": ("pruned", changed(Tree, prune=None)),
    "pruned by deviance": ("pruned", changed(Tree, prune="deviance")),
    "counts for probabilities": ("pruned", with_method(Tree, "predict_proba", lambda self, right: 7 * right)),
}


# For the commands. These have R's random numbers, as `check` and `fuzz` need.


class Exits(RandomSurvivalForest):
    def fit(self, X, y):
        os._exit(0)


class Crashes(AdaBoost):
    def predict_proba(self, X):
        ctypes.string_at(0)


class Hangs(ClassificationTree):
    def fit(self, X, y):
        time.sleep(1000)


class _ChangesNewRows:
    def fit(self, X, y):
        self.training = X
        return super().fit(X, y)

    def as_seen(self, X):
        """Each label that no training row has becomes the first level."""
        X = X.copy()
        for name, factor in self.training.select_dtypes("category").items():
            X[name] = X[name].mask(X[name].isin(["unseen"]), factor.cat.categories[0])
        return X


class UnseenAsFirstLevel(_ChangesNewRows, RandomSurvivalForest):
    def predict(self, X, **keywords):
        return super().predict(self.as_seen(X), **keywords)


class BoostUnseenAsFirstLevel(_ChangesNewRows, AdaBoost):
    def decision_function(self, X):
        return super().decision_function(self.as_seen(X))


class MissingAsZero(ClassificationTree):
    def predict_proba(self, X):
        return super().predict_proba(X.fillna(pd.Series(0, X.select_dtypes("number").columns)))


class TreeRowsDropped(SurvivalTree):
    def predict(self, X, **keywords):
        risk = super().predict(X, **keywords)
        return risk[~np.isnan(risk)]
