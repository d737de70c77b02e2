"""The expected figures are R's, on twelve rows with many ties."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from pyimpl import CoxPH, DataWarning, survival_outcome

Y = survival_outcome([1, 2, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7], [1, 1, 1, 1, 0, 0, 1, 1, 0, 1, 1, 0])
X = pd.DataFrame({"r": [8, 5, 7, 5, 6, 2, 4, 4, 1, 3, 5, 2], "x": [1, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0, 0]})
WEIGHTS = [1, 2, 1, 1, 3, 1, 2, 1, 1, 2, 1, 1]
NEW = pd.DataFrame({"x": [1], "r": [5]})


@pytest.mark.parametrize(
    ("arguments", "coef", "error", "survival"),
    [
        ({}, [0.7617718690, 1.5727490498], 0.2980825354, 0.0372789093),
        ({"ties": "breslow"}, [0.6954015948, 1.4142021724], 0.2927908006, 0.0656242406),
        ({"eps": 1e-4}, [0.7617253003, 1.5726996184], None, 0.0372861562),  # rms::cph
    ],
)
def test_the_worked_example(arguments, coef, error, survival):
    model = CoxPH(**arguments).fit(X, Y)
    assert model.coef_ == pytest.approx(coef, abs=1e-10)
    assert error is None or model.summary().loc["r", "standard_error"] == pytest.approx(error, abs=1e-10)
    at_four = (
        model.predict_survival_function(NEW, times=[4])[0, 0],
        model.predict_survival_function(NEW)[0](4.5),
        model.predict_survival_function(NEW, return_array=True)[0, 3],
        model.survival_table(NEW).set_index("time")["survival"][4],
    )
    assert at_four == pytest.approx([survival] * 4, abs=1e-10)


def test_weights_and_strata():
    model = CoxPH(strata="x").fit(X, Y, WEIGHTS)
    assert [*model.coef_, *model.standard_errors_] == pytest.approx([0.8376539313, 0.3386094649], abs=1e-10)
    assert model.baseline_hazard()["stratum"].unique().tolist() == ["x=0", "x=1"]
    assert model.score(X, Y, WEIGHTS) == pytest.approx(0.8)


def test_a_curve_is_flat_after_its_stratum_ends_where_r_has_none():
    ours, theirs = (CoxPH(strata="x", r_defects=each).fit(X, Y) for each in (False, True))
    at_last, later = ours.predict_survival_function(NEW, times=[5, 6])[0]
    assert at_last == later
    np.testing.assert_array_equal(theirs.predict_survival_function(NEW, times=[5, 6]), [[at_last, np.nan]])


def test_factors_get_rs_names_and_contrasts():
    labels = ["low", "mid", "high"] * 4
    plain, ordered = (
        CoxPH().fit(X[["r"]].assign(g=pd.Categorical(labels, labels[:3], each)), Y) for each in (False, True)
    )
    assert plain.coef_names_ == ["r", "gmid", "ghigh"]
    assert ordered.coef_names_ == ["r", "g.L", "g.Q"]
    # contr.poly(3) is (-1, 0, 1) / sqrt(2) and (1, -2, 1) / sqrt(6).
    linear, square = ordered.coef_[1] / 2**0.5, ordered.coef_[2] / 6**0.5
    assert plain.coef_[1:] == pytest.approx([linear - 3 * square, 2 * linear])


def test_what_r_does_silently_or_with_a_warning_is_warned_of(veteran):
    with pytest.warns(DataWarning, match="No coefficient can be estimated for 'twice'"):
        model = CoxPH().fit(X.assign(twice=2 * X["r"]), Y)
    assert model.predict(NEW.assign(twice=99)) == pytest.approx(CoxPH().fit(X, Y).predict(NEW))
    with pytest.warns(DataWarning, match="'censored' may be infinite"):
        assert not CoxPH().fit(veteran[0].assign(censored=~veteran[1]["event"]), veteran[1]).converged_
    with pytest.warns(DataWarning, match="Dropped 1 of 12"):
        model = CoxPH().fit(holed := X.assign(r=X["r"].where(X.index != 5)), Y)
    assert (
        np.isnan(model.predict_survival_function(holed, times=[0, 3])).sum(axis=1).tolist() == [0] * 5 + [2] + [0] * 6
    )


def test_a_fit_that_runs_out_of_steps_has_the_variance_of_its_last_step():
    with pytest.warns(DataWarning, match="did not converge in 4 steps"):
        ours, theirs = (CoxPH(iter_max=4, r_defects=each).fit(X, Y) for each in (False, True))
    assert ours.standard_errors_[0] == pytest.approx(0.2980825354, rel=1e-4)
    assert theirs.standard_errors_ == pytest.approx(np.linalg.inv(ours.covariance_).diagonal() ** -0.5)


def test_among_scikit_learns_tools(veteran):
    rows, y = veteran
    model = CoxPH("breslow").fit(rows, y)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).predict(rows), clone(model).fit(rows, y).predict(rows)
    )
    with pytest.raises(NotFittedError):
        clone(model).predict(rows)
    first = cross_val_score(model, rows, y, cv=[(np.arange(90), np.arange(90, 137))], error_score="raise")[0]
    assert first == clone(model).fit(rows[:90], y[:90]).score(rows[90:], y[90:]) > 0.5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: CoxPH("exact").fit(X, Y), "ties must be"),
        (lambda: CoxPH(strata="z").fit(X, Y), "no column 'z'"),
        (lambda: CoxPH().fit(X, Y, np.arange(12)), "above 0"),
        (lambda: CoxPH().fit(X, Y, cluster=[1, 2]), "a label for each"),
        (lambda: CoxPH().fit(X.assign(r=np.inf), Y), "infinite value"),
        (lambda: CoxPH().fit(X[~Y["event"]], Y[~Y["event"]]), "at least one event"),
        (lambda: CoxPH(strata="x").fit(X, Y).predict(NEW.assign(x=2)), "stratum that the training rows lack"),
        (lambda: CoxPH().fit(X.astype({"x": "category"}), Y).predict(X.assign(x=X["r"])), "not among its training"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
