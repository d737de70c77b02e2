"""Competing risks, the tables of scores and calibration, on the worked example and beside slow sums."""

from functools import partial

import numpy as np
import pytest
from matplotlib.figure import Figure

from pyimpl import competing_outcome, survival_outcome
from pyimpl.metrics import (
    aalen_johansen,
    calibration,
    competing_brier_score,
    competing_concordance,
    integrated_competing_brier_score,
    kaplan_meier,
    score_models,
)
from pyimpl.plots import plot_calibration
from tests.pyimpl.scores_example import CAUSES, F_OTHER, RISK, STATUS, TIME, TIMES, F, X, Y

near = partial(pytest.approx, abs=1e-10, nan_ok=True)


def test_scores_for_a_cause():
    curve = aalen_johansen(CAUSES)
    assert (curve(4), curve.standard_errors[curve.times == 4][0]) == near((0.3642857143, 0.1488867827))
    assert competing_brier_score(CAUSES, F, TIMES).values[1] == near(0.2043386243)
    assert float(competing_concordance(CAUSES, RISK, tau=4)) == near(0.7719735119)
    assert score_models(CAUSES, F, TIMES).brier.iloc[-1][["value", "standard_error"]].tolist() == near(
        [0.2043386243, 0.0617424650]
    )


def test_the_incidences_and_survival_add_up_to_one():
    first, second, absent = (aalen_johansen(CAUSES, cause) for cause in (1, 2, 3))
    assert first.values + second.values + kaplan_meier(Y).values == near(np.ones(7))
    assert not absent.values.any()


def test_another_cause_at_time_zero_is_no_error():
    y = competing_outcome([0, 2, 2], [2, 1, 0])
    assert integrated_competing_brier_score(y, np.ones((3, 1)), [2], cause=1).value == 0


def test_tied_predictions_are_left_out_of_both_sums():
    """The first case beats one row and ties two. The second ties one and beats one."""
    y, risk = competing_outcome([1, 2, 3, 4], [1, 1, 2, 0]), [5, 5, 5, 1]
    without = partial(competing_concordance, y, risk, tied_predictions_in=False)
    assert (float(competing_concordance(y, risk)), float(without()), float(without(r_defects=True))) == (0.7, 1, 0.4)


def test_pairs_at_which_censoring_has_run_out_are_skipped():
    y = competing_outcome([1, 2, 3, 3], [1, 2, 1, 0])
    # The first case beats three rows. The last is set only against the earlier rival, and loses.
    assert float(competing_concordance(y, [9, 5, 1, 0])) == 0.75
    assert np.isnan(competing_concordance(y, [9, 5, 1, 0], r_defects=True).value)
    assert competing_concordance(y, [9, 5, 0, 1], r_defects=True).value == 0


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_tables(order):
    scores = score_models(Y, {"F": F[:, order], "other": F_OTHER[:, order]}, TIMES[order])

    def row(table, model, *columns):
        return table.query("model == @model and time == 4").iloc[0][["value", "standard_error", *columns]].tolist()

    assert row(scores.auc, "F", "low", "high") == near([0.8201754386, 0.1644803118, 0.4977999513, 1], abs=1e-9)
    assert row(scores.auc_contrasts, "other") == near([-0.1688596491, 0.2724371203])
    assert row(scores.brier, "F", "ibs") == near([0.2543386243, 0.0665626022, 0.1087367725])
    assert row(scores.ipa, "F") == near([-0.0248842593, 0.3548554059])
    assert scores.brier_contrasts["reference"].tolist() == ["Null model", "Null model", "F"] * 2


def test_there_is_no_ipa_once_every_row_has_had_the_event():
    y = survival_outcome(np.arange(1, 50), np.ones(49))
    assert score_models(y, np.full(49, 0.9), 49).ipa["value"].tolist() == near([np.nan, -np.inf])


def test_only_what_is_asked_for_within_the_follow_up():
    scores = score_models(Y, {"marker": RISK, "x": np.where(TIME == 7, np.nan, X)}, [4, 7], metrics="AUC")
    assert (scores.times.tolist(), scores.rows_dropped) == ([4], 1)
    assert [len(table) for table in (scores.auc, scores.auc_contrasts, scores.brier, scores.ipa)] == [2, 1, 0, 0]


def test_calibration():
    assert calibration(Y, F[:, 1], 4, q=2).observed == near([0.375, 0.6666666667])
    by_survival = calibration(Y, 1 - F[:, 1], 4, "pec", scale="survival", q=2)
    assert by_survival.observed == near([0.2994047619, 0.6148809524])
    assert calibration(Y, F_OTHER[:, 1], 4, q=2).predicted == near([1 / 3, 2 / 3])
    assert calibration(Y, F_OTHER[:, 1], 4, q=2, r_defects=True).predicted == near([5 / 9, 4 / 9])


@pytest.mark.parametrize("time", [0.5, 2, 4.5, 7])
def test_pseudo_values_are_those_of_leaving_each_row_out(time):
    without = [aalen_johansen(competing_outcome(np.delete(TIME, i), np.delete(STATUS, i)))(time) for i in range(12)]
    pseudo = 12 * aalen_johansen(CAUSES)(time) - 11 * np.array(without)
    expected = [pseudo[value == X].mean() for value in (0, 1)]
    assert calibration(CAUSES, X, time, pseudo=True).observed == near(expected)


def test_a_group_that_ends_early_has_an_estimate_only_if_all_had_events():
    y, risk = survival_outcome([1, 2, 3, 4, 8, 9], [1, 1, 1, 0, 1, 0]), [0.9, 0.9, 0.5, 0.5, 0.1, 0.1]
    groups = partial(calibration, y, risk, 8, q=[0, 0.3, 0.7, 1], pseudo=False)
    assert groups().observed == near([0.5, np.nan, 1])
    assert groups(r_defects=True, convention="pec").observed == near([0.5, 0.5, 0.5])


def test_plot():
    groups = calibration(Y, F[:, 1], 4, q=2)
    ax = plot_calibration({"_forest": groups}, Figure().add_subplot())
    assert ax.lines[-1].get_xydata().T.tolist() == [groups.predicted.tolist(), groups.observed.tolist()]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_forest"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: score_models(Y, {"marker": RISK}, 4), "'marker' is outside 0 to 1.*metrics='auc'"),
        (lambda: score_models(Y, F, [4, 4]), "listed twice"),
        (lambda: score_models(Y, F, [8, 9]), "after the last observed"),
        (lambda: score_models(Y, F, TIMES, conf_int=95), "between 0 and 1"),
        (lambda: score_models(Y, F, TIMES, metrics=["ipa"]), "must be one of"),
        (lambda: score_models(Y, {}, TIMES), "one or more models"),
        (lambda: competing_brier_score(CAUSES, F[:, 0], TIMES), "each of the 2 times"),
        (lambda: competing_concordance(CAUSES, RISK, 3), "cause must be one of 1, 2"),
        (lambda: calibration(CAUSES, X, 4, scale="survival"), "predicted incidence"),
        (lambda: calibration(Y, X, 8), "from 0 to 7"),
        (lambda: calibration(Y, X, 4, q=[0.2, 1]), "span the predictions"),
        (lambda: plot_calibration({t: calibration(Y, X, t) for t in (2, 4)}), "same time"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
