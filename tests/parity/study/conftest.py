from pathlib import Path

import pytest


@pytest.fixture
def by_hand(r_session):
    return lambda function, **arguments: r_session.call(function, arguments, [Path(__file__).with_name("by_hand.R")])
