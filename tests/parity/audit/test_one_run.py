"""Figures that are each among the seeds', and so can only be faulted together. Each conflict is worked by hand."""

import functools

import numpy as np
import pytest

from parity import datasets
from parity.audit import Audit
from parity.audit.analysis import Analysis
from parity.audit.one_run import judge_together
from parity.audit.relations import Relations
from parity.audit.results import ResultClaim
from parity.audit.running import Runner
from parity.procedures.outcomes.classes import CLASSES
from parity.procedures.outcomes.survival import SURVIVAL

SPLIT, SCORE, TEST = {"do": "split", "share": "2/3"}, {"do": "score"}, {"do": "predict", "on": "test"}
FIT, GROWN, TRAINED, CV, PRUNED, RETESTED = 1, 3, 5, 6, 7, 9
DEPTH, C_INDEX = 2, 4
# Pima has 200 rows, 68 of them positive. 133 are fitted and 67 tested.
TREE = [SPLIT, {"do": "fit", "model": "tree"}, TEST, SCORE, {"do": "predict", "on": "train"}, SCORE]
FOREST = {"do": "fit", "model": "forest", "settings": {"ntree": 4}}
ANALYSES = {
    "tree": ("Pima", [*TREE, {"do": "cross_validate"}, {"do": "prune"}, TEST, SCORE], 60),
    "iris": ("iris", TREE[:4], 20),
    "forest": ("veteran", [SPLIT, FOREST, {"do": "minimal_depth"}, TEST, SCORE], 20),
    "pec": ("veteran", [{"do": "pec", "model": "kaplan-meier", "split_method": "BootCv", "B": 2}], 10),
}


@functools.cache
def relations_of(name):
    data, steps, n_seeds = ANALYSES[name]
    frame = datasets.load(data)
    analysis, runner = Analysis(name="", steps=steps), Runner(frame, CLASSES if "y" in frame else SURVIVAL)
    runs = [dict(enumerate(runner.run(analysis, seed, "Rejection"))) for seed in range(1, n_seeds + 1)]
    return Relations(analysis.steps, runner.frame, runs)


def judged(name, *claims):
    labelled = {f"claim {at}": (place, ResultClaim(kind="", **own)) for at, (place, own) in enumerate(claims, 1)}
    return list(judge_together(labelled, relations_of(name)).values())


TABLE = {"tp": 12, "fn": 11, "fp": 9, "tn": 35}  # kappa = 2 (420 - 99) / (21 x 44 + 23 x 46) = 0.3239
WRONG = {
    "rates that do not add up": ("tree", "no such table", (GROWN, {"accuracy": "0.70", "misclassification": "0.25"})),
    "a rate that 67 rows cannot give": ("tree", "no such table", (GROWN, {"accuracy": "0.710"})),
    "another table's kappa": ("tree", "no such table", (GROWN, TABLE | {"kappa": "0.34"})),
    "a count against its rate": ("iris", "of the 50 rows", (3, {"misclassified": 2, "accuracy": "0.94"})),
    "a table in two claims": ("tree", "no such table", (GROWN, {"tp": 12, "fp": 9}), (GROWN, {"ppv": "0.60"})),
    "a figure given three ways": ("tree", "one value", *((GROWN, {"tp": count}) for count in (11, 12, 13))),
    "other positives after pruning": ("tree", "same positives", (GROWN, TABLE), (RETESTED, {"tp": 12, "fn": 10})),
    "positives that are not the cohort's": ("tree", "has 68", (GROWN, TABLE), (TRAINED, {"tp": 38, "fn": 8})),
    "leaves and df": ("tree", "add up to 133", (FIT, {"leaves": 14, "df": 120})),
    "half a leaf": ("tree", "whole number", (FIT, {"leaves": "13.5"})),
    "pruning that adds leaves": ("tree", "adds no leaves", (FIT, {"leaves": 11}), (PRUNED, {"leaves": 12})),
    "pruning that fits better": (
        "tree",
        "cannot lower misclassified",
        (FIT, {"misclassified": 18}),
        (PRUNED, {"misclassified": 14}),
    ),
    "too little deviance": ("tree", "2.77 for each", (PRUNED, {"misclassified": 30, "deviance": "80.0"})),
    "the sizes of another tree": (
        "tree",
        "first of the sizes",
        (FIT, {"leaves": 13}),
        (CV, {"sizes": [14, 9, 6, 4, 2, 1]}),
    ),
    "sizes out of order": ("tree", "falling order", (CV, {"sizes": [14, 7, 8, 4, 2, 1]})),
    "a loss too few": (
        "tree",
        "one loss for each",
        (CV, {"sizes": [14, 9, 6, 4, 2, 1], "losses": [38, 38, 38, 40, 48]}),
    ),
    "not the best size": (
        "tree",
        "least loss",
        (CV, {"sizes": [14, 9, 6, 4, 2, 1], "losses": [38, 38, 36, 36, 42, 48]}),
        (PRUNED, {"leaves": 6}),
    ),
    "C and its error": ("forest", "add up to 1", (C_INDEX, {"c_index": "0.65"}), (C_INDEX, {"error": "0.33"})),
    "a mean that four trees cannot have": ("forest", "mean of 4", (FIT, {"leaves": "4.10"})),
}


@pytest.mark.parametrize("case", WRONG.values(), ids=WRONG)
def test_figures_that_no_run_can_give_are_inconsistent(case):
    name, reason, *claims = case
    for finding, working, _ in judged(name, *claims):
        assert finding == Audit.INCONSISTENT, working
        assert reason in working[-1]


@pytest.mark.parametrize(
    "claims",
    [
        [(GROWN, {"sensitivity": "0.80"}), (GROWN, {"specificity": "0.93"})],  # 20 of 25, and 39 of 42
        [(GROWN, {"tp": 19, "fn": 17})],  # 36 positives, where 23 are expected, give or take 3
        [(GROWN, {"accuracy": "0.79", "kappa": "0.2"})],
        [(PRUNED, {"leaves": 2}), (PRUNED, {"deviance": "70"})],
    ],
)
def test_possible_figures_that_are_far_from_every_seed_are_not_reproduced(claims):
    for finding, working, _ in judged("tree", *claims):
        assert finding == Audit.NOT_REPRODUCED
        assert working[-1].startswith("No seed comes near"), working


def test_quartiles_are_in_order():
    assert relations_of("pec").broken({(0, "quartiles"): [(1, 2), (0, 9), (0, 0)]}) == "quartiles are in rising order"


def test_a_claim_with_no_part_in_a_conflict_stands():
    claims = (GROWN, TABLE | {"kappa": "0.324"}), (GROWN, {"accuracy": "0.710"}), (FIT, {"leaves": 14, "df": 119})
    table, accuracy, summary = judged("tree", *claims)
    assert accuracy.finding == Audit.INCONSISTENT
    assert table.finding == summary.finding == Audit.WITHIN_SEED_VARIATION
    assert "with those of 1 other claim." in table.working[-1]


def test_a_list_of_a_length_that_few_seeds_give_is_not_passed():
    runs = [{"sizes": np.arange(length, 0, -1)} for length in (4, 4, 6, 6)]
    claims = [ResultClaim(kind="", sizes=list(range(length, 0, -1))) for length in (5, 50)]
    found = [claim.set_against(runs).finding for claim in claims]
    assert found == [Audit.CANNOT_BE_CHECKED, Audit.NOT_REPRODUCED]


def test_what_was_not_judged_is_named():
    first = relations_of("forest").runs[0]
    (found,) = judged(
        "forest", (DEPTH, {"top": first[DEPTH]["top"][:1].tolist(), "threshold": f"{first[DEPTH]['threshold'][0]:.2f}"})
    )
    assert found.not_judged[-1] == "whether the leading predictors go with the other figures"


def test_rs_figures_from_an_unseen_seed_pass_to_ten_digits(r_session):
    steps = relations_of("tree").steps
    run = Runner(datasets.load("Pima"), CLASSES, live=True).run(Analysis(name="", steps=steps), 2024, "Rejection")
    claims = [
        (place, {name: [f"{value:.10f}" for value in values]})
        for place in (FIT, GROWN, TRAINED, CV, PRUNED, RETESTED)
        for name, values in run[place].items()
        if name in ResultClaim.model_fields
    ]
    assert len(claims) > 40
    assert [working for finding, working, _ in judged("tree", *claims) if not finding.agrees] == []


def test_a_file_of_impossible_figures(audited):
    verdicts = audited("""
        data = { name = "Pima", outcome = "y" }
        claim = [
          { kind = "result", accuracy = "0.82", misclassification = "0.38" },
          { kind = "result", sensitivity = "0.85", specificity = "0.95" },
          { kind = "result", tp = 20, fn = 17, fp = 16, tn = 42, sensitivity = "0.85" },
        ]
        [[analysis]]
        name = "tree"
        steps = [
          { do = "split", share = "2/3" }, { do = "fit", model = "tree" },
          { do = "predict", on = "test" }, { do = "score" },
        ]
    """)
    assert [verdict.status for verdict in verdicts] == [Audit.INCONSISTENT, Audit.NOT_REPRODUCED, Audit.INCONSISTENT]
