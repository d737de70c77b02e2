"""A model with a new kind of outcome, through each job. Its built-in and generated cases are tested with the rest."""

import numpy as np
import pytest

from parity import compare, datasets
from parity.audit import Audit, audit
from parity.errors import InputError
from parity.fuzzing.search import Fuzzer
from parity.ground.verdict import Status
from parity.judging.candidates import load
from pyimpl import RegressionTree
from tests.parity import wrong_ports as ports

CARSEATS = datasets.load("Carseats")
CLAIMS = """
title = "A regression tree"
[data]
name = "Carseats"
outcome = "Sales"
[[analysis]]
name = "tree"
steps = [
    {{ do = "seed", seed = 3 }}, {{ do = "split", size = 200 }},
    {{ do = "fit", model = "regression-tree", name = "whole" }},
    {{ do = "cross_validate" }}, {{ do = "prune", name = "pruned" }},
    {{ do = "predict", on = "test" }}, {{ do = "score" }},
]
[[claim]]
kind = "result"
step = "whole"
leaves = {leaves}
deviance = "{deviance:.4f}"
[[claim]]
kind = "result"
step = "pruned"
leaves = {best}
[[claim]]
kind = "result"
mse = "{mse:.6f}"
"""


class Pruned(ports.OtherSeeds, RegressionTree):
    pass


def judged(r_session, candidate, **options):
    return compare("regression-tree", CARSEATS, outcome="Sales", candidate=candidate, session=r_session, **options)


def medians(X, y, X_new):
    tree = RegressionTree().fit(X, y)
    return y.groupby(tree.apply(X)).median().reindex(tree.apply(X_new)).to_numpy()


def test_the_exact_comparison(r_session):
    assert judged(r_session, None, settings={"prune": "deviance"}).status == Status.IDENTICAL
    assert judged(r_session, lambda X, y, X_new: RegressionTree().fit(X, y).predict(X_new)).status == Status.IDENTICAL
    verdict = judged(r_session, medians)
    assert (verdict.status, verdict.divergence.output) == (Status.DIFFERS, "new_prediction")
    assert judged(r_session, "sklearn-regression-tree", seeds=5).status == Status.DIFFERS


def test_the_statistical_judge(r_session):
    settings = {"prune": "deviance", "minsize": 60}
    verdict = judged(r_session, Pruned, settings=settings)
    assert (verdict.status, verdict.intervals[0].measure) == (Status.EQUIVALENT, "R squared")
    too_high = ports.with_method(Pruned, "predict", lambda self, right: right + 0.3)
    assert judged(r_session, too_high, settings=settings).status == Status.DIFFERS


def test_fuzzing_finds_a_wrong_port(live_r):
    in_single_precision = ports.with_method(RegressionTree, "predict", lambda self, right: right.astype(np.float32))
    findings = Fuzzer("regression-tree", live_r, load(in_single_precision)).run(20, 1, 0)
    assert findings.smallest.verdict.divergence.output == "new_prediction"


def test_an_audit_reproduces_rs_own_script(r_session, tmp_path):
    script = tmp_path / "script.R"
    script.write_text("""script <- function(d) {
        library(tree); set.seed(3); train <- sample(nrow(d), 200)
        fit <- tree(Sales ~ ., d[train, ], model = TRUE); cv <- cv.tree(fit)
        best <- min(cv$size[cv$dev == min(cv$dev)])
        mse <- mean((predict(prune.tree(fit, best = best), d[-train, ]) - d$Sales[-train])^2)
        list(leaves = summary(fit)$size, deviance = deviance(fit), best = best, mse = mse)
    }""")
    figures = {name: value.item() for name, value in r_session.call("script", {"d": CARSEATS}, [script]).items()}
    claims = tmp_path / "claims.toml"
    claims.write_text(CLAIMS.format(**figures))
    for live in (False, True):
        assert [verdict.status for verdict in audit(claims, live=live).verdicts] == [Audit.REPRODUCED] * 3
    claims.write_text(CLAIMS.format(**figures | {"mse": figures["mse"] / 3}))
    assert audit(claims).verdicts[-1].status == Audit.NOT_REPRODUCED


@pytest.mark.parametrize(
    ("options", "words"),
    [({"outcome": "ShelveLoc"}, "ShelveLoc"), ({"outcome": "Sales", "event_value": 1}, "has no event")],
)
def test_an_outcome_that_is_no_number_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        compare("regression-tree", CARSEATS, **options)
