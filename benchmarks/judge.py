"""How often the statistical judge is right: python benchmarks/judge.py [--trials 200] [--first-seed 1000]

pyimpl stands in for R, whose model it is. Each trial has its own held-out rows and seeds, and data sets take turns.
"""

import argparse
import itertools
from collections import Counter
from dataclasses import replace
from statistics import median

from parity import datasets
from parity.case import Case
from parity.equivalence import judge_statistically
from parity.procedures.base import outcome_of, predictors_of
from parity.verdict import Status
from pyimpl import AdaBoost, RandomSurvivalForest

STRONGEST = {"veteran": "karno", "pbc": "bili", "GBSG2": "pnodes", "WHAS500": "age", "cost": "age"}
FINDINGS = (Status.EQUIVALENT, Status.INCONCLUSIVE, Status.DIFFERS)


def forest(case, dropped=(), ignores_censoring=False, **changes):
    train, test = (case.data[part].drop(columns=list(dropped)) for part in ("train", "test"))
    y = outcome_of(train.assign(event=1) if ignores_censoring else train)
    model = RandomSurvivalForest(**case.arguments | changes, random_state=case.seed, n_jobs=1)
    predicted = model.fit(predictors_of(train), y).predict_all(predictors_of(test))
    return {"times": model.unique_times_, "new_mortality": predicted.mortality, "new_survival": predicted.survival}


def boosting(case):
    train, test = case.data["train"], case.data["test"]
    model = AdaBoost(random_state=case.seed).fit(train.drop(columns="y"), train["y"])
    return {"new_probability": model.predict_proba(test.drop(columns="y"))}


FORESTS = {
    "Forest on other seeds": forest,
    "nodesize 100 for 15": lambda case: forest(case, nodesize=100),
    "nodesize 1 for 15": lambda case: forest(case, nodesize=1),
    "Strong predictor dropped": lambda case: forest(case, dropped=[STRONGEST[case.name]]),
    "Censoring ignored": lambda case: forest(case, ignores_censoring=True),
}


def remembered(engine):
    """R's runs serve every candidate of a trial."""
    runs = {}
    return lambda case: runs[case.seed] if case.seed in runs else runs.setdefault(case.seed, engine(case))


def measure(procedure, names, arguments, r, candidates, seeds):
    cases = [Case(name, procedure, {"train": datasets.load(name).dropna()}, arguments) for name in names]
    results = {label: [] for label in candidates}
    for seed, case in zip(seeds, itertools.cycle(cases)):
        reference = remembered(r)
        for label, candidate in candidates.items():
            # A seed that R does not use, since these all have R's generator.
            found = judge_statistically(
                replace(case, seed=seed), reference, lambda each, run=candidate: run(replace(each, seed=-each.seed))
            )
            results[label].append((case.name, Status.DIFFERS if found.follows_r else found.status, found.n_seeds))
    for label, trials in results.items():
        counts = " | ".join(str(sum(status == finding for _, status, _ in trials)) for finding in FINDINGS)
        usual = Counter(status for _, status, _ in trials).most_common(1)[0][0]
        others = Counter(name for name, status, _ in trials if status != usual)
        print(f"| {label} | {counts} | {median(n for *_, n in trials):g} | {dict(others) or ''} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--ntree", type=int, default=50)
    parser.add_argument("--only", choices=("forest", "adaboost"))
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.trials)
    print(f"| Candidate | {' | '.join(FINDINGS)} | Median seeds | Exceptions |\n{'|---' * 6}|")
    if options.only != "adaboost":
        measure("forest", STRONGEST, {"ntree": options.ntree}, forest, FORESTS, seeds)
    if options.only != "forest":
        measure("adaboost", ("Pima", "biopsy", "kyphosis"), {}, boosting, {"AdaBoost on other seeds": boosting}, seeds)
