"""The built-in cases, against their fixtures and against live R."""

import pytest

from parity import catalog, datasets, procedures
from parity.errors import InputError
from parity.files import ANSWERS_FOLDER, SHIPPED
from parity.fixture import fixture_path, read_fixture
from parity.judge import check
from parity.near_ties import ARITHMETIC
from parity.views.terminal import describe

each_case = pytest.mark.parametrize("case", catalog.all_cases(), ids=lambda case: case.name)


@each_case
def test_against_the_fixture(case):
    (verdict,) = check([case])
    assert verdict.status.agrees, describe(verdict)


@each_case
def test_against_live_r(live_r, case):
    (verdict,) = check([case], live=live_r)
    assert verdict.status.agrees, describe(verdict)
    assert verdict.evidence.source == "live"


def test_each_case_has_a_fixture_of_its_own_and_none_is_left_over():
    expected = [fixture_path(ANSWERS_FOLDER, case) for case in catalog.all_cases()]
    assert sorted(expected) == sorted(ANSWERS_FOLDER.rglob("*.npz"))


@pytest.mark.parametrize("procedure", procedures.BY_NAME.values(), ids=lambda procedure: procedure.name)
def test_every_output_is_recorded_somewhere(procedure):
    """An output that R's side never returns would be skipped without a word."""
    sharing = [case for case in catalog.all_cases() if procedures.BY_NAME[case.procedure].outputs == procedure.outputs]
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
