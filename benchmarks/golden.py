"""What a golden call against live R costs, first and later: python benchmarks/golden.py. The data are simulated."""

import statistics
from functools import partial

import numpy as np
from timing import print_header, print_row, seconds

from parity.golden.code import RCode, fresh_sessions
from rbridge import RSession, default_environment

CALLS = {
    "`mean(x)`": "mean(x)",
    "survival's `concordance`": "library(survival); concordance(Surv(abs(x), x > -1) ~ sin(x))$concordance",
    "a forest of 10 trees": "library(randomForestSRC); rfsrc(y ~ x, data.frame(x, y = x^2), ntree = 10)$predicted",
}


def ask(start, code):
    with start() as session:
        code.answer(session)


def main():
    print_header("Golden call", "In a new R", "First", "Later", "Quicker by")
    for label, text in CALLS.items():
        code = RCode([text], {"x": np.random.default_rng(1).normal(size=100)}, seed=1)
        new = statistics.median(seconds(partial(ask, RSession, code)) for _ in range(3))
        start = partial(fresh_sessions().session, default_environment(), None, code.packages)
        first, *rest = (seconds(partial(ask, start, code)) for _ in range(21))
        later = statistics.median(rest)
        print_row(label, f"{new:.2f} s", f"{first:.2f} s", f"{1000 * later:.0f} ms", f"{new / later:.0f}x")


if __name__ == "__main__":
    main()
