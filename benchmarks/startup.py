"""Times a whole small script beside Rscript: read 200 simulated rows, fit 500 trees and print the error."""

import os
import sys
import tempfile
from pathlib import Path

import shapes
from timing import in_turn, print_header, print_row

from rbridge import default_environment

IN_R = """
suppressMessages(library(randomForestSRC))
cohort <- read.csv("cohort.csv")
set.seed(1)
print(tail(rfsrc(Surv(time, event) ~ ., cohort)$err.rate, 1))
"""
IN_PYTHON = """
import pandas as pd
from pyimpl import RandomSurvivalForest, survival_outcome
cohort = pd.read_csv("cohort.csv")
X, y = cohort.drop(columns=["time", "event"]), survival_outcome(cohort["time"], cohort["event"])
print(RandomSurvivalForest(random_state=1).fit(X, y).oob_error_)
"""
WITH_NEW_CACHE = "import os, tempfile; os.environ['NUMBA_CACHE_DIR'] = tempfile.mkdtemp(dir='.')"
SCRIPTS = {
    "importing pandas, scikit-learn and numba, and no more": "import pandas, sklearn.base, numba",
    "the script": IN_PYTHON,
    "the script on a new machine, compiling": WITH_NEW_CACHE + IN_PYTHON,
}


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with tempfile.TemporaryDirectory() as folder:
        shapes.continuous(200, 8).astype({"event": int}).to_csv(Path(folder, "cohort.csv"), index=False)
        Path(folder, "script.R").write_text(IN_R)
        in_turn([sys.executable, "-c", IN_PYTHON], repeats=1, cwd=folder)
        in_python = ([sys.executable, "-c", code] for code in SCRIPTS.values())
        r, *ours = in_turn([default_environment().rscript, "script.R"], *in_python, cwd=folder)
    print_header("Process", "Time", "As a multiple of R's")
    print_row("Rscript", f"{r:.2f} s", "")
    for label, taken in zip(SCRIPTS, ours, strict=True):
        print_row(label, f"{taken:.2f} s", f"{taken / r:.1f}")


if __name__ == "__main__":
    main()
