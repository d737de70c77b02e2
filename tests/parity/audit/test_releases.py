"""Figures of earlier releases. They were recorded from those builds: their own veteran, `seed = -1` and 100 trees."""

import math

import pytest

from parity import datasets
from parity.audit import Audit
from parity.audit.build_search import chance_of_a_fit
from parity.audit.builds import earlier_builds
from parity.audit.results import ResultClaim
from parity.errors import InputError

ERROR = {"2.9.3": "0.295657582", "2.9.3 without OpenMP": "0.292717404", "3.2.2": "0.300294018"}
THRESHOLD = {"2.9.3 without OpenMP": "2.668123029", "3.2.2": "2.615867773"}
CLAIMS = """
[data]
time = "time"
event = "event"

[[analysis]]
name = "forest"
{about}
steps = [
  {{ do = "seed", seed = 1 }},
  {{ do = "fit", model = "forest", settings = {{ ntree = 100, seed = -1 }} }},
  {{ do = "minimal_depth", name = "depth" }},
  {{ do = "predict", on = "oob" }},
  {{ do = "score", convention = "randomForestSRC" }},
]

[[claim]]
kind = "result"
error = "{error}"

[[claim]]
kind = "result"
step = "depth"
threshold = "{threshold}"
"""
OLD = "2.9.3 without OpenMP"


@pytest.fixture
def on_veteran(audited):
    """randomForestSRC's own copy has numbers for its factors."""
    frame = datasets.load("veteran")
    frame = frame.assign(**{name: frame[name].cat.codes + 1 for name in frame.select_dtypes("category")})

    def run(about, error, threshold):
        return audited(CLAIMS.format(about=about, error=error, threshold=threshold), data=frame)

    return run


@pytest.mark.parametrize("about", ["year = 2020", 'version = "2.9.3"', 'version = "2.9.3"\nopenmp = false'])
def test_the_release_of_its_day_gives_every_digit(on_veteran, about):
    verdicts = on_veteran(about, ERROR[OLD], THRESHOLD[OLD])
    assert [each.status for each in verdicts] == [Audit.REPRODUCED] * 2
    assert "randomForestSRC 2.9.3" in " ".join(verdicts[0].notes)


def test_figures_of_two_releases_are_not_those_of_one_run(on_veteran):
    error, threshold = on_veteran("year = 2020", ERROR["2.9.3"], THRESHOLD[OLD])
    assert (error.status, threshold.status) == (Audit.NOT_REPRODUCED, Audit.NOT_REPRODUCED)
    assert "with OpenMP (error: stated 0.295657582" in " ".join(error.notes)


def test_coarse_figures_that_some_release_gives_are_no_pass(on_veteran):
    coarse, fine = on_veteran("", "0.29", "2.7"), on_veteran("", "0.2927", "2.668")
    assert [each.status for each in coarse] == [Audit.CANNOT_BE_CHECKED] * 2
    assert "more digits" in " ".join(coarse[0].notes)
    assert [each.status for each in fine] == [Audit.REPRODUCED] * 2
    assert on_veteran('version = "2.9.3"', "0.29", "2.7")[0].status == Audit.REPRODUCED


def test_two_figures_that_say_the_same_count_as_one():
    """Errors 0.01 apart have a variance of 1 in units of 0.01. The density is then 1 / sqrt(1 + 2 pi), twice tried."""
    errors = [0.29, 0.30, 0.31]
    runs = [[{"error": [error], "c_index": [1 - error]}] for error in errors]
    alone, both = (ResultClaim(kind="result", error="0.30", **more) for more in ({}, {"c_index": "0.70"}))
    assert chance_of_a_fit([alone], runs) == pytest.approx(1 - (1 - (1 + 2 * math.pi) ** -0.5) ** 2)
    assert chance_of_a_fit([both], runs) == pytest.approx(1 - (1 - (1 + 4 * math.pi) ** -0.5) ** 2)


def test_a_release_that_came_after_the_paper_is_not_tried():
    assert earlier_builds(2018) == []
    assert {version for build in earlier_builds(2019) for version in build.versions} == {
        "2.8.0",
        "2.9.0",
        "2.9.1",
        "2.9.2",
    }


def test_an_unknown_version_is_refused(on_veteran):
    with pytest.raises(InputError, match=r"from 2\.8\.0"):
        on_veteran('version = "2.5.1"', "0.3", "2")


def test_another_rounding_of_a_split_is_an_explanation(audited):
    text = (
        '[data]\nname = "veteran"\ntime = "time"\nevent = "event"\n[[claim]]\nkind = "result"\ntrain_rows = 96\n'
        '[[analysis]]\nname = "a"\nsteps = [{ do = "seed", seed = 1 }, { do = "split", share = "0.7" }]'
    )
    (verdict,) = audited(text)  # 0.7 of 137 rows is 95.9
    assert verdict.status == Audit.NOT_REPRODUCED
    assert "rounded to the nearest" in " ".join(verdict.notes)
    assert audited(text.replace('"0.7"', '"0.7", rounding = "nearest"'))[0].status == Audit.REPRODUCED


@pytest.mark.live
def test_a_script_is_audited_under_the_release_of_its_day(audited, tmp_path):
    (script := tmp_path / "analysis.R").write_text(
        "suppressMessages(library(randomForestSRC)); data(veteran)\n"
        "fit <- rfsrc(Surv(time, status) ~ ., veteran, ntree = 100, seed = -1)\n"
        "depths <- max.subtree(fit)\n"
    )
    text = f"""year = 2023\nclaim = [
        {{ kind = "result", line = 2, error = "{ERROR["3.2.2"]}" }},
        {{ kind = "result", line = 3, threshold = "{THRESHOLD["3.2.2"]}" }},
    ]"""
    verdicts = audited(text, script=script)
    assert [each.status for each in verdicts] == [Audit.REPRODUCED] * 2
    assert "3.2.2" in " ".join(verdicts[1].notes)


@pytest.mark.live
def test_a_script_that_misses_on_importance_is_told_of_threads(audited, tmp_path):
    (script := tmp_path / "analysis.R").write_text(
        "suppressMessages(library(randomForestSRC)); data(veteran)\n"
        "fit <- rfsrc(Surv(time, status) ~ ., veteran, ntree = 50, seed = -1, importance = TRUE)\n"
    )
    (verdict,) = audited('claim = [{ kind = "result", line = 2, top = ["prior"] }]', script=script)
    assert verdict.status == Audit.NOT_REPRODUCED
    assert "With several threads" in " ".join(verdict.notes)
