from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from parity.ground.case import Case
from parity.ground.files import ANSWERS_FOLDER
from parity.ground.fixture import Answer
from parity.ground.verdict import Evidence, Status
from parity.judging.engines import RecordedR, run_pyimpl
from parity.judging.exact import judge_outputs
from parity.procedures import catalog
from parity.procedures.conventions.diagnosis import diagnose


def notes(name, changed_arguments=None, **changed_outputs):
    case = next(case for case in catalog.select(name) if case.name == name)
    outputs = run_pyimpl(replace(case, arguments={**case.arguments, **(changed_arguments or {})})) | changed_outputs
    verdict = judge_outputs(case, RecordedR(ANSWERS_FOLDER).answer(case), "candidate", outputs)
    assert verdict.status == Status.DIFFERS
    return "\n".join(verdict.notes)


@pytest.mark.parametrize(
    ("name", "mistake", "expected"),
    [
        ("concordance/veteran/harrell", {"convention": "randomForestSRC"}, ["by: randomForestSRC", "rows "]),
        ("concordance/veteran/harrell", {"tied_predictions_in": False}, ["with tied_predictions_in=False"]),
        (
            "concordance/veteran/harrell",
            {"tied_predictions_in": False, "tied_outcome_in": True},
            ["with tied_outcome_in=True and tied_predictions_in=False"],
        ),
        ("concordance-in-full/veteran/strata", {"tied_censoring_in": False, "tied_risk_credit": 0.0}, ["rows "]),
        ("logrank/veteran/celltype", {"rho": 1}, ["survival+peto"]),
        ("concordance/GBSG2/uno", {"weight": "G(T)^2"}, ["weight: G(T-)^2 -> G(T)^2", "scikit-survival-ipcw"]),
        ("concordance/simulated-ties/uno-tied-tau", {"tau_included": False}, ["with tau_included=False"]),
        ("brier/veteran/pec", {"rule": "trapezoids"}, ["with rule='trapezoids'", "times "]),
        ("brier/GBSG2/pec-part-of-range", {"event_weight": "G(T)"}, ["with event_weight='G(T)'"]),
        ("brier/pbc/pec", {"convention": "scikit-survival"}, ["by: scikit-survival", "rule: steps -> trapezoids"]),
        ("brier-cox/veteran/pec", {"rule": "trapezoids"}, ["with rule='trapezoids'"]),
    ],
)
def test_a_failed_comparison_names_the_mistake(name, mistake, expected):
    found = notes(name, mistake)
    assert all(text in found for text in expected), found


def test_a_curve_alone_is_explained_at_its_worst_time():
    (case,) = catalog.select("brier/GBSG2/pec-part-of-range")
    curve = run_pyimpl(replace(case, arguments={**case.arguments, "censoring": "nelson-aalen"}))["brier"]
    first, *_ = diagnose(case, RecordedR(ANSWERS_FOLDER).answer(case).outputs, {"brier": curve})
    assert first.startswith("The Brier score at time")
    assert "with censoring='nelson-aalen'" in first


def test_a_figure_that_nothing_gives_is_not_explained():
    assert notes("concordance/veteran/harrell", c_index=np.array(0.123)).startswith("No convention or single switch")


@pytest.mark.parametrize("figure", [np.nan, np.inf, [0.5, 0.6], "high"])
def test_a_diagnosis_survives_whatever_a_candidate_returns(figure):
    (case,) = catalog.select("concordance/veteran/harrell")
    found = diagnose(case, {"c_index": np.array(0.7)}, {"c_index": np.array(figure)})
    assert all(note.startswith("No diagnosis") for note in found)


@pytest.mark.parametrize(("last_time", "status"), [(5, Status.INCONCLUSIVE), (6, Status.DIFFERS)])
def test_rs_figure_for_no_pairs_is_no_difference(last_time, status):
    """R gave this C-index for twelve weighted events at one time."""
    scored = pd.DataFrame({"time": [5, 5, last_time], "event": 1, "risk": [1, 2, 3], "weights": [0.1, 0.2, 0.7]})
    case = Case("tied", "concordance-in-full", {"scored": scored}, {"convention": "harrell"})
    answer = Answer({"c_index": np.array(-0.20435963853893102)}, Evidence("live", "", {}, ""), "")
    assert judge_outputs(case, answer, "pyimpl", {"c_index": np.array(np.nan)}).status == status
