import pytest

from parity import datasets
from parity.procedures.base import outcome_of, predictors_of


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
