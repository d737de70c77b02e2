"""The built-in cases, against their fixtures and against live R."""

from dataclasses import replace

import pytest

from parity import datasets
from parity.checking.cases import check
from parity.errors import InputError
from parity.ground.files import ANSWERS_FOLDER, SHIPPED
from parity.ground.fixture import fixture_path, read_fixture
from parity.judging.exact import judge_pyimpl
from parity.judging.near_ties import ARITHMETIC
from parity.judging.saved_cases import read_cases, save_case
from parity.procedures import catalog
from parity.procedures.model import stream_of
from parity.procedures.registry import BY_NAME
from parity.views.terminal import describe

each_case = pytest.mark.parametrize("case", catalog.all_cases(), ids=lambda case: case.name)


@each_case
def test_against_the_fixture(case):
    (verdict,) = check([case])
    assert verdict.status.agrees, describe(verdict)


@pytest.mark.parametrize(
    "case", [each for each in catalog.all_cases() if each.procedure != "release"], ids=lambda case: case.name
)
def test_against_live_r(live_r, case):
    (verdict,) = check([case], live=live_r)
    assert verdict.status.agrees, describe(verdict)
    assert verdict.evidence.source == "live"


def test_each_case_has_a_fixture_of_its_own_and_none_is_left_over():
    expected = [fixture_path(ANSWERS_FOLDER, case) for case in catalog.all_cases()]
    assert sorted(expected) == sorted(ANSWERS_FOLDER.rglob("*.npz"))


@pytest.mark.parametrize("procedure", BY_NAME.values(), ids=lambda procedure: procedure.name)
def test_every_output_is_recorded_somewhere(procedure):
    """An output that R's side never returns would be skipped without a word."""
    sharing = [case for case in catalog.all_cases() if BY_NAME[case.procedure].outputs == procedure.outputs]
    recorded = {name for case in sharing for name in read_fixture(fixture_path(ANSWERS_FOLDER, case)).outputs}
    assert recorded - {ARITHMETIC} == {output.name for output in procedure.outputs}


def test_the_fixtures_stay_small():
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*") if path.is_file()) < 10_000_000


@pytest.mark.parametrize(
    ("name", "rows", "predictors", "events"),
    [
        ("veteran", 137, 6, 128),
        ("pbc", 418, 17, 161),
        ("GBSG2", 686, 8, 299),
        ("WHAS500", 500, 14, 215),
        ("peakVO2", 2231, 39, 726),
        ("cost", 518, 13, 404),
    ],
)
def test_public_data_has_its_published_size(name, rows, predictors, events):
    data = datasets.load(name)
    assert (*data.shape, data["event"].sum()) == (rows, predictors + 2, events)


def test_patterns():
    def names(pattern):
        return [case.name for case in catalog.select(pattern)]

    assert names("brier/veteran/pec") == ["brier/veteran/pec"]
    assert names("FOREST/*gbsg2/new") == ["forest/GBSG2/new-data"]
    with pytest.raises(InputError, match="No case matches 'lung'"):
        names("lung")


@pytest.mark.parametrize(
    "name", ["forest/pbc/imputed", "adaboost/Pima/old-sampler", "tree/Pima/pruned", "pec/veteran/forest-cv"]
)
def test_a_case_can_start_from_the_generators_whole_state(live_r, tmp_path, name):
    (seeded,) = catalog.select(name)
    stream = stream_of(seeded)
    stream.runif(700)  # a state that no seed gives
    case = replace(seeded, state=stream.random_seed)
    answer = live_r.answer(case)
    assert judge_pyimpl(case, answer).status.agrees
    assert judge_pyimpl(seeded, answer).status.differs
    save_case(tmp_path, case, answer)
    assert read_cases(tmp_path)[0].input_hash() == case.input_hash() != seeded.input_hash()
