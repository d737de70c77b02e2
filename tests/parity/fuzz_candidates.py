"""Ports for the fuzzer to judge: one right, and some with a planted mistake."""

import numpy as np

from pyimpl import RandomSurvivalForest


def _c_index(time, event, risk, censored_ties_count):
    later = time[:, None] < time
    tied_with_censored = (time[:, None] == time) & ~event & censored_ties_count
    pairs = event[:, None] & (later | tied_with_censored)
    score = (risk[:, None] > risk) + (risk[:, None] == risk) / 2
    return score[pairs].mean() if pairs.any() else np.nan


def _rounded(time):
    return time.round(9)  # survival merges times that differ only by rounding


def harrell(time, event, risk):
    return _c_index(_rounded(time), event, risk, True)


def without_censored_ties(time, event, risk):
    return _c_index(_rounded(time), event, risk, False)


def gives_nothing(y):
    return {}


class NodeSizeOffByOne(RandomSurvivalForest):
    def fit(self, X, y):
        self.nodesize += 1
        return super().fit(X, y)


def silent_on_ties(time, event, risk):
    return {} if 1 < len(set(time)) < len(time) else harrell(time, event, risk)
