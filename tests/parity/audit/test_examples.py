"""The audits in examples/, against what reading the papers and rerunning them in R found."""

from pathlib import Path

import pytest

from parity.audit import Audit, audit

EXAMPLES = Path(__file__).parents[3] / "examples" / "audits"
engines = pytest.mark.parametrize("live", [False, pytest.param(True, marks=pytest.mark.live)])


def verdicts_of(name, **options):
    return audit(EXAMPLES / f"{name}.toml", **options).verdicts


def doubted(verdicts):
    return {verdict.case.split()[1]: verdict for verdict in verdicts if not verdict.status.agrees}


def test_the_first_paper():
    found = doubted(verdicts_of("yosefian-2015"))
    assert {number: verdict.status for number, verdict in found.items()} == dict.fromkeys(
        ["3.3", "4", "6", "7"], Audit.INCONSISTENT
    )
    assert "14.5%, or 13.7% to 15.2%" in found["3.3"].notes[0]


def test_the_second_paper():
    verdicts = verdicts_of("austin-lee-2011")
    assert [verdict.notes for verdict in doubted(verdicts).values()] == [("18 different items are named. Stated: 19.",)]
    baseline = [line for verdict in verdicts if "(Table" in verdict.case for line in verdict.notes]
    assert (sum("%" in line for line in baseline), sum("chi-squared" in line for line in baseline)) == (78, 22)


@engines
@pytest.mark.parametrize(("run", "kind", "inconsistent"), [("b", "Rounding", ["3.1", "3.2"]), ("c", "Rejection", [])])
def test_each_carseats_run_under_its_own_sampler(run, kind, inconsistent, live):
    verdicts = verdicts_of(f"carseats-{run}", live=live, seeds=10)
    assert [verdict.status for verdict in verdicts] == [Audit.REPRODUCED] * 4 + [Audit.INCONSISTENT] * len(inconsistent)
    assert list(doubted(verdicts)) == inconsistent
    assert all(kind in verdict.notes[-1] and "other does not fit" in verdict.notes[-1] for verdict in verdicts[1:4])
    assert bool(verdicts[0].evidence) == live


@pytest.mark.parametrize(("run", "kind"), [("b", "Rounding"), ("c", "Rejection")])
def test_each_boston_run_under_its_own_sampler(run, kind):
    verdicts = verdicts_of(f"boston-{run}", seeds=10)
    assert [verdict.status for verdict in verdicts] == [Audit.REPRODUCED] * 2
    assert all(kind in verdict.notes[-1] for verdict in verdicts)


@engines
def test_pecs_figures_of_2013(live):
    apparent, resampled = verdicts_of("pec-2013", live=live)
    assert apparent.status == resampled.status == Audit.REPRODUCED
    assert "Rounding" in "".join(resampled.notes)


def test_hsich():
    size, deaths, c_index, top = verdicts_of("hsich-2011", seeds=10)
    assert (size.status, deaths.status) == (Audit.REPRODUCED, Audit.NOT_REPRODUCED)
    assert deaths.notes == ("events: stated 742, in the data 726.",)
    assert c_index.status == Audit.WITHIN_SEED_VARIATION
    assert top.status == Audit.REPRODUCED


def test_a_published_forest_for_competing_risks():
    size, leaves, errors = verdicts_of("mlr3-pbc-competing", seeds=10)
    assert size.status == Audit.REPRODUCED
    assert leaves.status == errors.status == Audit.WITHIN_SEED_VARIATION
