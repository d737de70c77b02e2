"""How often the statistical judge is right: python benchmarks/judge.py [--trials 200] [--only forest]

pyimpl stands in for R, whose model it is. Each trial has its own held-out rows and seeds, and data sets take turns.
"""

import argparse
import itertools
from collections import Counter
from dataclasses import replace
from statistics import median

from joblib import Parallel, delayed

from parity import datasets
from parity.comparing.statistical import judge_statistically
from parity.ground.case import Case
from parity.ground.verdict import Status
from parity.judging.candidates import CandidateError
from parity.judging.engines import run_pyimpl

STRONGEST = {"veteran": "karno", "pbc": "bili", "GBSG2": "pnodes", "WHAS500": "age", "cost": "age"}
FINDINGS = (Status.EQUIVALENT, Status.INCONCLUSIVE, Status.DIFFERS)


def changed(**arguments):
    return lambda case: run_pyimpl(replace(case, arguments=case.arguments | arguments))


def without_strongest(case):
    frames = {name: case.data[name].drop(columns=STRONGEST[case.name]) for name in ("train", "test")}
    return run_pyimpl(replace(case, data=case.data | frames))


def ignoring_censoring(case):
    return run_pyimpl(replace(case, data=case.data | {"train": case.data["train"].assign(event=1)}))


FORESTS = {
    "R's forest on other seeds": run_pyimpl,
    "`nodesize` 100 for 15": changed(nodesize=100),
    "`nodesize` 1 for 15": changed(nodesize=1),
    "`nodesize` 12 for 15": changed(nodesize=12),
    "A strong predictor dropped": without_strongest,
    "Censoring ignored": ignoring_censoring,
}
BOOSTING = {"R's AdaBoost on other seeds": run_pyimpl, "`nu` 0.09 for 0.1": changed(nu=0.09)}
JOBS = {
    "forest": (STRONGEST, {"ntree": 50}, FORESTS),
    "survival-tree": (STRONGEST, {"nodesize": 15}, {"R's survival tree on other seeds": run_pyimpl}),
    "adaboost": (("Pima", "biopsy", "kyphosis"), {}, BOOSTING),
    "tree": (("Pima", "biopsy", "iris"), {"prune": "misclass"}, {"R's pruned tree on other seeds": run_pyimpl}),
}


def remembered(engine):
    """R's runs serve every candidate of a trial."""
    runs = {}
    return lambda case: runs[case.seed] if case.seed in runs else runs.setdefault(case.seed, engine(case))


def on_other_seeds(engine):
    """The candidates all have R's generator, and R is given no negative seed."""
    return lambda case: engine(replace(case, seed=-case.seed))


def trial(case, candidates):
    reference, results = remembered(run_pyimpl), []
    for candidate in candidates.values():
        try:
            found = judge_statistically(case, reference, on_other_seeds(candidate))
            results.append((case.name, Status.DIFFERS if found.follows_r else found.status, found.n_seeds))
        except CandidateError:  # an output that R could not give, which one run shows
            results.append((case.name, Status.DIFFERS, 1))
    return results


def measure(procedure, seeds, n_jobs):
    names, arguments, candidates = JOBS[procedure]
    cases = [Case(name, procedure, {"train": datasets.load(name)}, arguments) for name in names]
    work = (delayed(trial)(replace(case, seed=seed), candidates) for seed, case in zip(seeds, itertools.cycle(cases)))
    for label, trials in zip(candidates, zip(*Parallel(n_jobs)(work), strict=True), strict=True):
        counts = " | ".join(str(sum(status == finding for _, status, _ in trials)) for finding in FINDINGS)
        usual = Counter(status for _, status, _ in trials).most_common(1)[0][0]
        others = Counter(name for name, status, _ in trials if status != usual)
        print(f"| {label} | {counts} | {median(n for *_, n in trials):g} | {dict(others) or ''} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--only", choices=JOBS)
    options = parser.parse_args()
    print(f"| Candidate | {' | '.join(FINDINGS)} | Median seeds | Exceptions |\n{'|---' * 6}|")
    for procedure in [options.only] if options.only else JOBS:
        measure(procedure, range(options.first_seed, options.first_seed + options.trials), options.jobs)
