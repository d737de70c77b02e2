"""The stated figures here come from R scripts, run as their authors would have."""

import pytest

from parity import datasets
from parity.audit import Audit
from parity.audit.analysis import Analysis
from parity.audit.running import Runner
from parity.procedures.registry import MODELS

VETERAN = '[data]\nname = "veteran"\ntime = "time"\nevent = "event"\n'
AUTHORS = """
library(survival); library(randomForestSRC); library(pec)
figures <- function(data, ...) {
  set.seed(4)
  train <- sample(nrow(data), nrow(data) * 2 / 3)
  fit <- rfsrc(Surv(time, event) ~ ., data[train, ], ntree = 40, ...)
  c_index <- function(rows, risk) concordance(Surv(time, event) ~ risk, cbind(rows, risk), reverse = TRUE)$concordance
  list(
    test = c_index(data[-train, ], predict(fit, data[-train, ])$predicted), leaves = mean(fit$leaf.count),
    oob = c_index(data[train, ], fit$predicted.oob), in_sample = c_index(data[train, ], fit$predicted),
    err_rate = fit$err.rate[40],
    ibs = as.vector(crps(pec(list(fit), Surv(time, event) ~ 1, data[-train, ], reference = FALSE, verbose = FALSE)))
  )
}
"""


@pytest.fixture(scope="module")
def published(r_session, tmp_path_factory):
    script = tmp_path_factory.mktemp("r") / "authors.R"
    script.write_text(AUTHORS)
    return lambda **more: {
        name: value[0]
        for name, value in r_session.call("figures", {"data": datasets.load("veteran"), **more}, [script]).items()
    }


def forest_claims(figure, on="oob", seed='{ do = "seed", seed = 4 },', last='{ do = "score" }'):
    return f"""{VETERAN}
        [[analysis]]
        name = "forest"
        seeds = 20
        steps = [
          {seed} {{ do = "split", share = "2/3" }},
          {{ do = "fit", model = "forest", settings = {{ ntree = 40 }}, name = "fit" }},
          {{ do = "predict", on = "{on}" }}, {last},
        ]
        [[claim]]
        kind = "result"
        {figure}
    """


@pytest.mark.parametrize("live", [False, True])
def test_a_seeded_script_is_reproduced_to_ten_digits(audited, published, live):
    figures = published()
    for text in (
        forest_claims(f'c_index = "{figures["test"]:.10f}"', "test"),
        forest_claims(f'ibs = "{figures["ibs"]:.10f}"', "test", last='{ do = "brier" }'),
        forest_claims(f'step = "fit"\nleaves = "{figures["leaves"]:.3f}"'),
        forest_claims(
            f'error = "{figures["err_rate"]:.10f}"', last='{ do = "score", convention = "randomForestSRC-uno" }'
        ),
    ):
        (verdict,) = audited(text, live=live)
        assert verdict.status == Audit.REPRODUCED, verdict.notes
    assert "R's defect gives" in verdict.notes[-1]


@pytest.mark.parametrize(
    ("stated", "explanation"),
    [
        (lambda figures: figures["in_sample"], "in sample, harrell ("),
        (lambda figures: 1 - figures["oob"], "out of bag, harrell+complement ("),
        (lambda figures: 1 - figures["err_rate"], "out of bag, randomForestSRC-uno+r-defects ("),
    ],
)
def test_a_slip_is_named_as_a_possible_explanation(audited, published, stated, explanation):
    (verdict,) = audited(forest_claims(f'c_index = "{stated(published()):.8f}"'))
    assert verdict.status == Audit.NOT_REPRODUCED
    assert explanation in "\n".join(verdict.notes)
    assert "explanations tried would fit. That is possible, not proof" in "\n".join(verdict.notes)


def test_old_defaults_are_tried(audited, published):
    leaves = published(nodesize=3, nsplit=0, samptype="swr")["leaves"]
    (verdict,) = audited(forest_claims(f'step = "fit"\nleaves = "{leaves:.1f}"'))
    assert verdict.status == Audit.NOT_REPRODUCED
    assert "1 of the" in verdict.notes[-2]
    assert "randomForestSRC's defaults of 2015" in verdict.notes[-1]


def test_a_seed_that_follows_a_grown_tree_is_tried_under_both_samplers(audited, r_session, tmp_path):
    script = tmp_path / "cv.R"
    script.write_text(
        "losses <- function(data) { fit <- tree::tree(y ~ ., data, model = TRUE); library(tree)\n"
        "suppressWarnings(set.seed(9, sample.kind = 'Rounding')); cv.tree(fit, FUN = prune.misclass)$dev }"
    )
    losses = r_session.call("losses", {"data": datasets.load("Pima")}, [script]).astype(int).tolist()
    (verdict,) = audited(f"""
        data = {{ name = "Pima", outcome = "y" }}
        claim = [{{ kind = "result", losses = {losses} }}]
        [[analysis]]
        name = "cv"
        steps = [{{ do = "fit", model = "tree" }}, {{ do = "seed", seed = 9 }}, {{ do = "cross_validate" }}]
    """)
    assert verdict.status == Audit.REPRODUCED
    assert "Rounding" in verdict.notes[-1]


def test_an_apparent_error_given_as_resampled_is_named(audited):
    (verdict,) = audited("""
        data = { name = "cost", time = "time", event = "event" }
        claim = [{ kind = "result", quartiles = ["0.1716", "0.1889", "0.2352"] }]
        [[analysis]]
        name = "pec"
        steps = [{ do = "seed", seed = 1 }, { do = "pec", model = "kaplan-meier", split_method = "BootCv", B = 5 }]
    """)
    assert verdict.status == Audit.NOT_REPRODUCED
    assert any(line.startswith("  the apparent error") for line in verdict.notes)


def test_with_no_seed_a_figure_is_placed_among_seeds(audited, published):
    (near,) = audited(forest_claims(f'c_index = "{published()["oob"]:.4f}"', seed=""))
    (far,) = audited(forest_claims('c_index = "0.995"', seed=""))
    assert (near.status, far.status) == (Audit.WITHIN_SEED_VARIATION, Audit.NOT_REPRODUCED)
    assert far.notes[-1].startswith("None of the")


def test_data_that_differs_comes_first_and_absent_data_is_named(audited):
    text = forest_claims('c_index = "0.7"') + '[[claim]]\nkind = "cohort"\nrows = 140'
    cohort, result = audited(text)
    assert (cohort.case, cohort.notes) == ("claim 2", ("rows: stated 140, in the data 137.",))
    assert "differ from the paper's description" in result.notes[-1]
    elsewhere = text.replace('name = "veteran"', 'file = "private.csv"')
    assert all(each.status == Audit.CANNOT_BE_CHECKED and "private.csv" in each.notes[0] for each in audited(elsewhere))
    assert [each.notes for each in audited(elsewhere, data=datasets.load("veteran"))] == [cohort.notes, result.notes]


@pytest.mark.live
@pytest.mark.parametrize(
    ("data", "model", "steps"),
    [
        (
            "pbc",
            {"model": "forest", "settings": {"ntree": 9}},
            ["minimal_depth", "oob", "score", "brier", "test", "score"],
        ),
        ("pbc", {"model": "survival-tree", "settings": {"nodesize": 9}}, ["train", "score", "test", "brier"]),
        ("pbc", {"model": "forest", "settings": {"ntree": 9, "na.action": "na.impute"}}, ["test", "score", "oob"]),
        ("biopsy", {"model": "adaboost", "settings": {"iter": 8}}, ["test", "score", "train", "score"]),
        ("iris", {"model": "tree"}, ["cross_validate", "prune", "test", "score"]),
    ],
)
def test_every_step_is_the_same_in_r(data, model, steps):
    later = [{"do": "predict", "on": step} if step in ("oob", "train", "test") else {"do": step} for step in steps]
    analysis = Analysis(name="", steps=[{"do": "split", "size": 70, "drawn": "test"}, {"do": "fit", **model}, *later])
    outcome = MODELS[model["model"]].outcome
    ours, theirs = (Runner(datasets.load(data), outcome, live).run(analysis, 3, "Rounding") for live in (False, True))
    for step, expected in zip(ours, theirs, strict=True):
        assert step.keys() == expected.keys()
        for name, values in expected.items():
            flat = values.ravel().tolist()
            assert step[name].ravel().tolist() == (flat if values.dtype.kind in "OU" else pytest.approx(flat, 1e-12)), (
                name
            )
