"""Times that R printed with 15 digits."""

from pathlib import Path

import numpy as np
import pytest

from parity.cli import main
from parity.comparing.user_cases import make_case
from parity.reading.curves import exact_times


@pytest.fixture(scope="module")
def from_r(r_session, tmp_path_factory):
    path = tmp_path_factory.mktemp("times") / "curves.rds"
    known = r_session.call("write_curves", {"path": str(path)}, [Path(__file__).with_suffix(".R")])
    early = np.flatnonzero(known["printed"].astype(float) < known["times"])
    return str(path), known, early[0]


@pytest.mark.parametrize("typed", [False, True])
def test_explain_gives_pecs_score(from_r, capsys, typed):
    path, known, at = from_r
    options = ["--at", known["printed"][at], "--value", f"{known['scores'][at]:.10f}"]
    options += ["--times", ",".join(known["printed"])] if typed else []
    assert main(["explain", "brier", path, "--time", "years", "--event", "status", "--survival", "S_*", *options]) == 0
    assert f"pec = {known['scores'][at]:.6f}" in capsys.readouterr().out


def test_compare_scores_at_rs_own_times(from_r):
    path, known, at = from_r
    columns = {"time": "years", "event": "status", "survival": "S_*"}
    case, _ = make_case("brier", path, columns, {"convention": "pec", "end": float(known["printed"][at])}, 1, False)
    assert case.data["times"].tolist() == known["times"].tolist()
    assert case.arguments["end"] == known["times"][at]


@pytest.mark.parametrize("time", [0.3, 0.300000000000001, float(np.nextafter(0.1 + 0.2, 1))])
def test_a_time_that_is_no_rounding_of_an_observed_one_stays(time):
    assert exact_times([0.1 + 0.2, 1], [time], {})[0].tolist() == [time]
