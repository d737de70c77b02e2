"""Studies small enough for a test."""

from parity import datasets
from parity.study import boosting_study, survival_study

QUIET = {"jobs": 1, "progress": False}


def survival(data=None, **changes):
    arguments = {"repeats": 1, "folds": 3, "settings": {"ntree": 30}} | QUIET | changes
    return survival_study(datasets.load("veteran") if data is None else data, **arguments)


def boosting(data=None, **changes):
    arguments = {"repeats": 3, "settings": {"iter": 10}} | QUIET | changes
    return boosting_study(datasets.load("TRACE") if data is None else data, **arguments)
