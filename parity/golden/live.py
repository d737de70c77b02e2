"""R for a pytest run. Nothing is installed or started until a test needs an answer."""

from collections.abc import Callable
from contextlib import nullcontext

import pytest

from parity.errors import NoAnswerError
from parity.golden.settings import Settings
from parity.ground.fixture import Answer
from rbridge import RBridgeError, RSession, RSetupError, default_environment

_PACKAGES = "packages in [tool.parity] of your pyproject.toml"


class LiveAnswers:
    def __init__(self, config: pytest.Config) -> None:
        self._capture = config.pluginmanager.getplugin("capturemanager")
        self._setup_failures: dict[Settings, str] = {}

    def ask(self, question: Callable[[RSession], Answer], settings: Settings) -> Answer:
        """Each question has an R process to itself: nothing less undoes options, methods and loaded packages."""
        if settings in self._setup_failures:  # a failed installation is not tried again for each test
            raise NoAnswerError(self._setup_failures[settings])
        environment = default_environment(settings.packages)
        try:
            with self._capture.global_and_fixture_disabled() if self._capture else nullcontext():
                environment.prepare()  # an installation shows its progress
            with RSession(environment, settings.timeout) as session:
                return question(session)
        except RSetupError as error:
            hint = f"\nAlso check the {_PACKAGES}." if settings.packages else ""
            raise NoAnswerError(self._setup_failures.setdefault(settings, f"{error}{hint}")) from None
        except RBridgeError as error:
            hint = f"\nAdd it to the {_PACKAGES}." if "no package called" in str(error) else ""
            raise NoAnswerError(f"{error}{hint}") from None
