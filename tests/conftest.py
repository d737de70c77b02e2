import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from parity.judging.engines import LiveR
from rbridge import RSession

_COMMON = {"deadline": None, "database": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("quick", max_examples=100, derandomize=True, **_COMMON)
settings.register_profile("thorough", max_examples=2000, **_COMMON)
settings.load_profile("quick")
# Hypothesis also draws literals from the modules loaded so far, so its cases would depend on which tests ran before.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(scope="session")
def r_session():
    with RSession() as session:
        session.versions([])  # installs and starts R outside any example
        yield session


@pytest.fixture(scope="session")
def live_r(r_session):
    return LiveR(r_session)


@pytest.fixture
def chromium():
    """`chromium(path)` opens a page, checks what every page must satisfy, and gives a `tests.browser.Seen`."""
    from tests import browser

    program = browser.find_chromium()
    return lambda path: browser.read_page(program, path)


def pytest_collection_modifyitems(items):
    for item in items:
        if "r_session" in item.fixturenames:
            item.add_marker(pytest.mark.live)
