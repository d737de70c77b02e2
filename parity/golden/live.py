"""R for a pytest run. Nothing is installed or started until a test needs an answer."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace

import pytest

from parity.errors import InputError, NoAnswerError
from parity.golden.code import fresh_sessions
from parity.golden.flags import R
from parity.golden.settings import Settings, from_folder
from parity.ground.fixture import Answer
from rbridge import PinnedEnvironment, RBridgeError, RSession, RSetupError, default_environment, named_environment
from rbridge.environment import Environment

_PACKAGES = "packages in [tool.parity] of your pyproject.toml"


class LiveAnswers:
    def __init__(self, config: pytest.Config) -> None:
        self._capture = config.pluginmanager.getplugin("capturemanager")
        typed = config.getoption(R)
        self._r = None if typed is None else from_folder(typed, config.invocation_params.dir)
        self._setup_failures: dict[Settings, str] = {}
        self._fresh = fresh_sessions()

    def ask(self, question: Callable[[RSession], Answer], settings: Settings, packages: Sequence[str] = ()) -> Answer:
        """Each question has an R process to itself: nothing less undoes options, methods and loaded packages.

        `packages` may be loaded ahead of it.
        """
        if settings in self._setup_failures:  # a failed installation is not tried again for each test
            raise NoAnswerError(self._setup_failures[settings])
        environment = self._environment(settings)
        is_pinned = isinstance(environment, PinnedEnvironment)
        try:
            with self._capture.global_and_fixture_disabled() if self._capture else nullcontext():
                environment.prepare()  # an installation shows its progress
            with self._fresh.session(environment, settings.timeout, packages) as session:
                return question(session)
        except RSetupError as error:
            hint = f"\nAlso check the {_PACKAGES}." if settings.packages and is_pinned else ""
            raise NoAnswerError(self._setup_failures.setdefault(settings, f"{error}{hint}")) from None
        except RBridgeError as error:
            remedy = f"Add it to the {_PACKAGES}." if is_pinned else "Install it in your own R."
            hint = f"\n{remedy}" if "no package called" in str(error) else ""
            raise NoAnswerError(f"{error}{hint}") from None

    def _environment(self, settings: Settings) -> Environment:
        """Looked for only now, since a machine that reads fixtures need not have that R."""
        name, origin = (settings.r, "r in [tool.parity]") if self._r is None else (self._r, R)
        if name is None:
            return default_environment(settings.packages)
        try:
            named = named_environment(name)
        except (ValueError, RSetupError) as error:
            raise InputError(f"{origin}: {error}") from None
        return replace(named, extras=settings.packages) if isinstance(named, PinnedEnvironment) else named
