"""The versions of R and its packages that we pin, the settings that we fix, and the variables that choose another R."""

import platform
import sys
from pathlib import Path

CACHE_VARIABLE = "PARITY_CACHE"
R_VARIABLE = "PARITY_R"
PYTHON_VARIABLE = "PARITY_R_PYTHON"
DEFAULT_VERSION = "3.6.0"
# Each pinned environment is known by its version of randomForestSRC.
PINS = {
    DEFAULT_VERSION: (
        "r-base ==4.5.3",
        "rpy2 ==3.6.8",
        "r-randomforestsrc ==3.6.0",
        "r-pec ==2025.06.24",
        "r-survival ==3.8_12",
        "r-ada ==2.0_5.1",
        "r-rpart ==4.1.27",
        "r-tree ==1.0_45",
    ),
    # conda-forge has no pec for this R.
    "3.4.1": (
        "r-base ==4.3.3",
        "rpy2 ==3.5.11",
        "python ==3.12.15",
        "r-randomforestsrc ==3.4.1",
        "r-survival ==3.8_3",
        "r-ada ==2.0_5",
        "r-rpart ==4.1.24",
        "r-tree ==1.0_45",
    ),
}
LINUX_LOCKS = {version: Path(__file__).with_name(f"linux-64-{version}.lock.json") for version in PINS}
# For an R that the user has installed. Later releases need R 4.5.
RINTERFACE_VERSION = "3.6.2"

# One thread keeps R's sums in one order. C collation sorts labels as Python does,
# while a UTF-8 character type keeps non-ASCII names whole.
FIXED_VARIABLES = {
    "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
    "LC_COLLATE": "C",
    "TZ": "UTC",
    "RF_CORES": "1",
    "MC_CORES": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def platform_has_pins() -> bool:
    """conda-forge has no rpy2 for Windows, and no randomForestSRC, pec or tree for ARM processors."""
    return sys.platform in ("linux", "darwin") and platform.machine() == "x86_64"
