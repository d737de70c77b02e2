"""Times each command as a new process, at a usual size and at ten times that. The data are simulated."""

import os
import tempfile
from pathlib import Path

import numpy as np
import shapes
from timing import in_process, print_header, print_row

ROOT = Path(__file__).parents[1]
SURVIVAL = "{folder}/survival.csv --time time --event event"
CLAIMS = """
data = { file = "survival.csv", time = "time", event = "event" }
claim = [{ kind = "result", leaves = "1e1" }]
analysis = [{ name = "forest", seeds = 20, steps = [{ do = "fit", model = "forest", settings = { nodedepth = 3 } }] }]
"""
SCRIPT = """
suppressMessages({library(survival); library(randomForestSRC); library(rpart)})
d <- read.csv("survival.csv"); set.seed(1)
cox <- coxph(Surv(time, event) ~ ., d); tree <- rpart(Surv(time, event) ~ ., d)
tuned <- tune.nodesize(Surv(time, event) ~ ., d, nodesize.try = c(5, 15), ntree.try = 20, trace = FALSE)
fit <- rfsrc(Surv(time, event) ~ ., d, ntree = 20, importance = "permute")
intervals <- subsample(fit, B = 3, verbose = FALSE)
effect <- partial(fit, partial.type = "mort", partial.xvar = "age", partial.values = c(50, 60, 70))
"""
FIXED = (
    "parity check",
    "parity check forest/GBSG2/default",
    "parity --help",
    "parity audit examples/audits/yosefian-2015.toml",
    "parity audit examples/audits/carseats-c.toml",
    "pytest examples/golden-tests",
    "pytest examples/golden-tests --parity-live",
)
# The usual size of each, and the command.
SIZED = {
    "`parity compare forest`, 100 trees": ("607 rows", f"compare forest {SURVIVAL} --set ntree=100"),
    "`parity compare adaboost`, 10 rounds": ("6,300 rows", "compare adaboost {folder}/y.csv --outcome y --set iter=10"),
    "`parity compare competing-forest`, 10 trees": (
        "607 rows",
        "compare competing-forest {folder}/causes.csv --time time --event event --set ntree=10",
    ),
    "`parity compare rpart-survival`": ("607 rows", f"compare rpart-survival {SURVIVAL}"),
    "`parity compare cox`": ("607 rows", f"compare cox {SURVIVAL}"),
    "the statistical judge, scikit-survival's forest of 10 trees, 10 seeds": (
        "607 rows",
        f"compare forest {SURVIVAL} --set ntree=10 --candidate sksurv-forest --seeds 10",
    ),
    "`parity trace --out`: Cox, rpart, tuning, a forest, `subsample` and `partial`": (
        "607 rows",
        "trace {folder}/script.R --out {folder}/port",
    ),
    "`pytest` on that port": ("607 rows", "pytest {folder}/port"),
    "`parity explain auc`": (
        "10,000 rows",
        "explain auc {folder}/risk.csv --time time --event event --risk age --at 500",
    ),
    "`parity explain concordance`": (
        "10,000 rows",
        "explain concordance {folder}/risk.csv --time time --event event --risk age --between harrell pec",
    ),
    "`parity explain brier`": (
        "10,000 rows",
        "explain brier {folder}/risk.csv --time time --event event --survival S_* --between pec scikit-survival",
    ),
    "`parity study survival`, one repeat": ("607 rows", f"study survival {SURVIVAL} --repeats 1 --out {{folder}}/a"),
    "`parity study boosting`, 10 splits": (
        "6,300 rows",
        "study boosting {folder}/y.csv --outcome y --event-value dead --repeats 10 --out {folder}/b",
    ),
    "`parity audit`, a forest over 20 seeds": ("607 rows", "audit {folder}/claims.toml"),
    "`parity fuzz forest`": ("20 cases", "fuzz forest --seed 1 --examples {examples} --out {folder}/found"),
}


def write_inputs(folder, scale):
    (cohort := shapes.clinical(607 * scale)).to_csv(folder / "survival.csv", index=False)
    cohort.assign(event=cohort["event"] * np.resize([1, 2], len(cohort))).to_csv(folder / "causes.csv", index=False)
    (folder / "script.R").write_text(SCRIPT)
    shapes.mortality(6300 * scale).to_csv(folder / "y.csv", index=False)
    scored = shapes.clinical(10_000 * scale)[["time", "event", "age"]]
    curves = {f"S_{time}": np.exp(-time / 1000 * np.exp(0.04 * (scored["age"] - 61))) for time in range(50, 1050, 50)}
    scored.assign(**curves).to_csv(folder / "risk.csv", index=False)
    (folder / "claims.toml").write_text(CLAIMS)


def measured(command):
    # The paper has inconsistent figures, and so few seeds need not settle anything.
    statuses = (0, 1, 3) if "yosefian" in command or "--seeds" in command else (0,)
    words = command.split() if command.startswith(("parity", "pytest")) else ["parity", *command.split()]
    seconds, peak = in_process("-m", *words, statuses=statuses)
    return f"{seconds:.{2 if seconds < 1 else 1}f} s, {peak}"


def main():
    os.chdir(ROOT)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NUMBA_CACHE_DIR"] = f"{scratch}/kernels"
        print_header("Command", "Time and peak memory")
        print_row("`parity check`, first run, compiling", measured("parity check"))
        for command in FIXED:
            print_row(f"`{command}`", measured(command))
        sizes = {scale: {"folder": Path(tempfile.mkdtemp(dir=scratch)), "examples": 20 * scale} for scale in (1, 10)}
        for scale, inputs in sizes.items():
            write_inputs(inputs["folder"], scale)
        print_header("Command", "Usual size", "At that size", "At ten times")
        for label, (size, command) in SIZED.items():
            print_row(label, size, *(measured(command.format(**inputs)) for inputs in sizes.values()))


if __name__ == "__main__":
    main()
