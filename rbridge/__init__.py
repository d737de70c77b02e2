"""Real R, pinned and installed on first use or the user's own, behind rpy2 in a worker process."""

from rbridge.choice import default_environment, named_environment
from rbridge.environment import OwnEnvironment, PinnedEnvironment
from rbridge.errors import RBridgeError, RCrashError, RError, RSetupError, RTimeoutError, RWarning
from rbridge.installed import InstalledR
from rbridge.session import RSession, shared_session

__all__ = [
    "InstalledR",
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
