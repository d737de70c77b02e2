"""How often the statistical judge is right: python benchmarks/judge.py [--trials 200] [--first-seed 1000]

pyimpl stands in for R, whose model it is. Each trial has its own held-out rows and seeds, and data sets take turns.
"""

import argparse
import itertools
from collections import Counter
from dataclasses import replace
from statistics import median

from joblib import Parallel, delayed

from parity import datasets
from parity.case import Case
from parity.equivalence import judge_statistically
from parity.frames import outcome_of
from parity.verdict import Status
from pyimpl import AdaBoost, RandomSurvivalForest, survival_outcome

STRONGEST = {"veteran": "karno", "pbc": "bili", "GBSG2": "pnodes", "WHAS500": "age", "cost": "age"}
FINDINGS = (Status.EQUIVALENT, Status.INCONCLUSIVE, Status.DIFFERS)


_prepared = {}


def prepared(case, dropped=()):
    """Training X and y, and the held-out X. pandas costs more than a fit, so they are made once for each split."""
    key = id(case.data), dropped
    if key not in _prepared:
        train, test = case.data["train"], case.data["test"]
        X, X_new = (each.drop(columns=["time", "event", "y", *dropped], errors="ignore") for each in (train, test))
        if X.select_dtypes("category").empty:
            X, X_new = X.to_numpy(float), X_new.to_numpy(float)
        _prepared[key] = X, train["y"] if "y" in train else outcome_of(train), X_new, case.data  # which keeps its id
    return _prepared[key][:3]


def forest(case, dropped=(), ignores_censoring=False, **changes):
    X, y, X_new = prepared(case, dropped)
    if ignores_censoring:
        y = survival_outcome(y["time"], [1] * len(y))
    model = RandomSurvivalForest(**case.arguments | changes, random_state=case.seed, n_jobs=1).fit(X, y)
    predicted = model.predict_all(X_new)
    return {"times": model.unique_times_, "new_mortality": predicted.mortality, "new_survival": predicted.survival}


def boosting(case):
    X, y, X_new = prepared(case)
    return {"new_probability": AdaBoost(random_state=case.seed).fit(X, y).predict_proba(X_new)}


FORESTS = {
    "Forest on other seeds": forest,
    "nodesize 100 for 15": lambda case: forest(case, nodesize=100),
    "nodesize 1 for 15": lambda case: forest(case, nodesize=1),
    "Strong predictor dropped": lambda case: forest(case, dropped=(STRONGEST[case.name],)),
    "Censoring ignored": lambda case: forest(case, ignores_censoring=True),
}


def remembered(engine):
    """R's runs serve every candidate of a trial."""
    runs = {}
    return lambda case: runs[case.seed] if case.seed in runs else runs.setdefault(case.seed, engine(case))


def trial(case, r, candidates):
    reference, results = remembered(r), []
    for candidate in candidates.values():
        found = judge_statistically(case, reference, on_other_seeds(candidate))
        results.append((case.name, Status.DIFFERS if found.follows_r else found.status, found.n_seeds))
    _prepared.clear()
    return results


def on_other_seeds(engine):
    """The candidates all have R's generator, and R is given no negative seed."""
    return lambda case: engine(replace(case, seed=-case.seed))


def measure(procedure, names, arguments, r, candidates, seeds):
    cases = [Case(name, procedure, {"train": datasets.load(name).dropna()}, arguments) for name in names]
    work = (
        delayed(trial)(replace(case, seed=seed), r, candidates) for seed, case in zip(seeds, itertools.cycle(cases))
    )
    for label, trials in zip(candidates, zip(*Parallel(n_jobs=-1)(work), strict=True), strict=True):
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
