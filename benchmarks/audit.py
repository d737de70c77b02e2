"""How often an audit doubts true figures, and passes mixed ones: python benchmarks/audit.py [--trials 300]

Each analysis is rerun with the audit's usual 100 seeds. The true figures are those of one later seed, rounded as a
paper would print them, with one claim for each step. The mixed figures take each from a different later seed.
"""

import argparse
import itertools
from collections import Counter

from parity import datasets
from parity.audit.analysis import Analysis
from parity.audit.claim import Judgement
from parity.audit.one_run import judge_together
from parity.audit.relations import Relations
from parity.audit.results import ResultClaim
from parity.audit.running import Runner
from parity.procedures.outcomes.classes import CLASSES
from parity.procedures.outcomes.survival import SURVIVAL

SEEDS, FIRST_UNSEEN = 100, 2001
SPLIT, SCORE = {"do": "split", "share": "2/3"}, {"do": "score"}
TREE = {"do": "fit", "model": "tree"}
TRAIN, TEST, OOB = ({"do": "predict", "on": on} for on in ("train", "test", "oob"))
RATES = "accuracy sensitivity specificity ppv npv kappa"
SUMMARY = "leaves df deviance misclassified"
PRUNING = [{"do": "cross_validate"}, {"do": "prune"}]
FOREST = {"do": "fit", "model": "forest", "settings": {"ntree": 50}}
BOOST = {"do": "fit", "model": "adaboost", "settings": {"iter": 10}}
PEC = {"do": "pec", "model": "kaplan-meier", "split_method": "BootCv", "B": 5, "horizon": 300.0}
# The data, the steps, and the figures claimed of the step at each place.
ANALYSES = {
    "tree: sensitivity, specificity": ("Pima", [SPLIT, TREE, TEST, SCORE], {3: "sensitivity specificity"}),
    "tree: summary, table, rates": ("Pima", [SPLIT, TREE, TEST, SCORE], {1: SUMMARY, 3: f"tp fp fn tn {RATES}"}),
    "tree: sizes, losses, pruned": ("Pima", [SPLIT, TREE, *PRUNING], {2: "sizes losses", 3: "leaves misclassified"}),
    "tree: three classes": ("iris", [SPLIT, TREE, TEST, SCORE], {1: SUMMARY, 3: "accuracy misclassified"}),
    "AdaBoost: training and test rates": ("biopsy", [SPLIT, BOOST, TRAIN, SCORE, TEST, SCORE], {3: RATES, 5: RATES}),
    "forest: leaves, C-indexes, IBS": (
        "veteran",
        [SPLIT, FOREST, OOB, SCORE, TEST, SCORE, {"do": "brier"}],
        {1: "leaves", 3: "c_index error", 5: "c_index", 6: "ibs"},
    ),
    "pec: IBS, mean, quartiles": ("veteran", [PEC], {0: "ibs mean quartiles"}),
}


def claims_of(figures, sources):
    """`sources` yields the run from which each figure is taken."""

    def printed(name, run, place):
        is_count = (
            name in ("tp", "fp", "fn", "tn", "df", "misclassified", "sizes", "losses")
            or run[place][name].dtype.kind == "i"
        )
        return [int(value) if is_count else f"{value:.3f}" for value in run[place][name]]

    return {
        f"step {place}": (
            place,
            ResultClaim(kind="result", **{n: printed(n, next(sources), place) for n in names.split()}),
        )
        for place, names in figures.items()
    }


def outcome(claims, relations):
    if any(claim.set_against([run[at] for run in relations.runs]).finding.differs for at, claim in claims.values()):
        return "out of range"
    return str(Judgement.together(list(judge_together(claims, relations).values())).finding)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300)
    parser.add_argument("--first-seed", type=int, default=FIRST_UNSEEN)
    options = parser.parse_args()
    for name, (data, steps, figures) in ANALYSES.items():
        frame = datasets.load(data)
        analysis, runner = Analysis(name=name, steps=steps), Runner(frame, CLASSES if "y" in frame else SURVIVAL)
        seeds = [*range(1, SEEDS + 1), *range(options.first_seed, options.first_seed + options.trials)]
        runs = [dict(enumerate(runner.run(analysis, seed, "Rejection"))) for seed in seeds]
        relations, unseen = Relations(analysis.steps, runner.frame, runs[:SEEDS]), runs[SEEDS:]
        sources = {
            "true": [itertools.repeat(run) for run in unseen],
            "mixed": [itertools.cycle(unseen[at:] + unseen[:at]) for at in range(len(unseen))],
        }
        for kind, trials in sources.items():
            counts = Counter(outcome(claims_of(figures, trial), relations) for trial in trials)
            print(f"{name}; {kind}: {dict(counts.most_common())}", flush=True)


if __name__ == "__main__":
    main()
