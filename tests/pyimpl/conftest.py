import pytest

from parity import datasets
from parity.ground.frames import outcome_of, predictors_of


def _features_and_outcome(name):
    frame = datasets.load(name)
    return predictors_of(frame), outcome_of(frame)


@pytest.fixture
def veteran():
    return _features_and_outcome("veteran")


@pytest.fixture
def gbsg2():
    return _features_and_outcome("GBSG2")


@pytest.fixture
def pbc():
    return _features_and_outcome("pbc")


def _features_and_labels(name):
    frame = datasets.load(name)
    return frame.drop(columns="y"), frame["y"]


@pytest.fixture
def kyphosis():
    return _features_and_labels("kyphosis")


@pytest.fixture
def pima():
    return _features_and_labels("Pima")
