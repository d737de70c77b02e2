"""The versions of R and its packages that we pin, and the variables that choose another R."""

from pathlib import Path

CACHE_VARIABLE = "PARITY_CACHE"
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
