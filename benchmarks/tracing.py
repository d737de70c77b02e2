"""What tracing adds to a script's time: python benchmarks/tracing.py. The data are simulated."""

import sys
import tempfile
from pathlib import Path

from timing import in_process, in_turn, print_header, print_row

from rbridge import default_environment

DATA = """
set.seed(1)
simulated <- function(n) {
  x <- as.data.frame(matrix(rnorm(10 * n), n))
  cbind(x, time = ceiling(500 * rexp(n, exp(x$V1))), event = rbinom(n, 1, 0.7), y = factor(x$V2 + rnorm(n) > 0))
}
"""
SCRIPTS = {
    "one forest on 3,000 rows, and its predictions": """
        library(randomForestSRC); d <- simulated(3000)
        predicted <- predict(rfsrc(Surv(time, event) ~ ., d), simulated(1000))""",
    "100 forests of 50 trees, each with predictions": """
        library(randomForestSRC); d <- simulated(600)
        for (i in 1:100) predicted <- predict(rfsrc(Surv(time, event) ~ ., d[sample(600, 400), ], ntree = 50), d)""",
    "10 AdaBoost fits, each with predictions": """
        library(ada); d <- simulated(1000)
        for (i in 1:10) predicted <- predict(ada(y ~ ., d[sample(1000, 700), ]), d)""",
    "1,000 trees on 2,000 rows": """
        library(tree); d <- simulated(2000)
        for (i in 1:1000) fit <- tree(y ~ ., d[sample(2000, replace = TRUE), ])""",
}


def main():
    print_header("Script", "Rscript", "`parity trace`", "Added", "Peak memory")
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "script.R")
        for label, code in SCRIPTS.items():
            script.write_text(DATA + code)
            # The first run warms the caches, and sampling its memory would slow a timed one.
            _, peak = in_process("-m", "parity", "trace", script)
            commands = [default_environment().rscript, script], [sys.executable, "-m", "parity", "trace", script]
            alone, traced = in_turn(*commands, repeats=3)
            print_row(label, f"{alone:.1f} s", f"{traced:.1f} s", f"{traced / alone - 1:.0%}", peak)


if __name__ == "__main__":
    main()
