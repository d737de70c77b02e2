"""What tracing adds to a script's time: python benchmarks/tracing.py. The data are simulated."""

import subprocess
import tempfile
from pathlib import Path

from timing import in_process, print_header, print_row, seconds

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
            alone = seconds(
                lambda: subprocess.run([default_environment().rscript, script], capture_output=True, check=True)
            )
            traced, peak = in_process("-m", "parity", "trace", script)
            print_row(label, f"{alone:.1f} s", f"{traced:.1f} s", f"{traced / alone - 1:.0%}", peak)


if __name__ == "__main__":
    main()
