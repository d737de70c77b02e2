"""Real R, pinned and installed on first use, behind rpy2 in a worker process."""

from rbridge.environment import OwnEnvironment, PinnedEnvironment, default_environment, named_environment
from rbridge.errors import RBridgeError, RCrashError, RError, RSetupError, RTimeoutError, RWarning
from rbridge.session import RSession, shared_session

__all__ = [
    "OwnEnvironment",
    "PinnedEnvironment",
    "RBridgeError",
    "RCrashError",
    "RError",
    "RSession",
    "RSetupError",
    "RTimeoutError",
    "RWarning",
    "default_environment",
    "named_environment",
    "shared_session",
]
