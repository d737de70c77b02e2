import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sksurv import metrics

from parity import strategies
from parity.ground.frames import outcome_of
from pyimpl import survival_outcome
from pyimpl.metrics import CONCORDANCE_CONVENTIONS, ConcordanceConvention, concordance
from tests.pyimpl.worked_example import RISK, Y


@pytest.mark.parametrize(
    ("convention", "options", "expected"),
    [
        ("harrell", {}, 55 / 62),
        ("scikit-survival", {}, 55 / 62),
        ("lifelines", {}, 55 / 62),
        ("randomForestSRC", {}, 59 / 68),
        ("yosefian2015", {}, 57 / 62),
        ("yosefian2015-tied-deaths", {}, 61 / 68),
        ("uno", {}, 490 / 621),
        ("scikit-survival-ipcw", {}, 3973 / 4904),
        ("pec", {}, 347 / 439),
        ("pec", {"tied_outcome_in": False, "tied_match_in": False}, 977 / 1221),
        ("pec", {"tied_outcome_in": False, "tied_match_in": False, "weight": "none"}, 55 / 62),
        ("randomForestSRC-uno", {}, 174 / 223),
        ("randomForestSRC-uno", {"r_defects": True}, 174 / 223),
    ],
)
def test_worked_example(convention, options, expected):
    assert float(concordance(Y, RISK, convention, **options)) == pytest.approx(expected, rel=1e-14)


def test_worked_example_pair_counts():
    result = concordance(Y, RISK)
    assert (result.concordant, result.discordant, result.tied_risk, result.comparable) == (27, 3, 1, 31)
    assert concordance(Y, RISK, "randomForestSRC").tied_events == 3


def test_worked_example_in_other_row_orders():
    exchanged = [0, 2, 1, 3, 4, 5, 6, 7, 8, 9]
    assert concordance(Y[exchanged], RISK[exchanged], "pec").value == pytest.approx(1073 / 1317, rel=1e-14)
    order = [0, 1, 2, 3, 6, 8, 4, 5, 7, 9]
    as_r, right = (concordance(Y[order], RISK[order], "randomForestSRC-uno", r_defects=each) for each in (True, False))
    assert as_r.value == pytest.approx(0.852673492605, abs=5e-13)
    assert right.value == pytest.approx(174 / 223, rel=1e-14)


def test_rs_weights_land_on_the_wrong_rows():
    y = survival_outcome([1, 2, 3, 4, 5], [1, 0, 1, 0, 1])
    weights = concordance(y, range(5), "randomForestSRC-uno", r_defects=True).weights
    np.testing.assert_allclose(weights, [1, 16 / 9, 16 / 9, 2**-52, 1], rtol=1e-14)


def first_paper(y, risk, score_tied_deaths):
    """Yosefian et al. 2015, pair by pair."""
    credits = []
    for i, j in itertools.permutations(range(len(y)), 2):
        if not y["event"][i] or y["time"][i] > y["time"][j]:
            continue
        if y["time"][i] < y["time"][j]:
            credits.append(2 if risk[i] > risk[j] else int(risk[i] == risk[j]))
        elif not y["event"][j]:
            credits.append(2 if risk[i] > risk[j] else 1)
        elif score_tied_deaths and i < j:
            credits.append(2 if risk[i] == risk[j] else 1)
    return float(Fraction(sum(credits), 2 * len(credits))) if credits else np.nan


@given(strategies.scored_rows(most=70), st.booleans())
def test_first_papers_rule(scored, score_tied_deaths):
    y, risk = outcome_of(scored), scored["risk"].to_numpy()
    convention = "yosefian2015-tied-deaths" if score_tied_deaths else "yosefian2015"
    np.testing.assert_equal(concordance(y, risk, convention).value, first_paper(y, risk, score_tied_deaths))


@given(strategies.scored_rows(), st.sampled_from([1, 7]))
def test_scikit_survivals_conventions(scored, scale):
    # Two late censorings keep G positive and make some pair comparable, which scikit-survival insists on.
    late = scored["time"].max() + np.array([1, 2])
    y = survival_outcome([*scored["time"], *late], [*scored["event"], 0, 0])
    risk = np.append(scored["risk"] * scale, [0, 1])
    value, concordant, discordant, tied_risk, _ = metrics.concordance_index_censored(y["event"], y["time"], risk)
    result = concordance(y, risk, "scikit-survival")
    assert (result.concordant, result.discordant, result.tied_risk) == (concordant, discordant, tied_risk)
    assert result.value == pytest.approx(value, rel=1e-12)
    tau, train = np.min(y["time"][y["time"] > y["time"][0]]), y[np.r_[0, len(y) // 2 : len(y)]]
    expected = metrics.concordance_index_ipcw(train, y, risk, tau)[0]
    assert concordance(y, risk, "scikit-survival-ipcw", train=train, tau=tau).value == pytest.approx(expected, 1e-12)


@given(strategies.scored_rows(), strategies.generators, st.sampled_from(sorted({*CONCORDANCE_CONVENTIONS} - {"pec"})))
def test_row_order_matters_only_to_pec(scored, rng, convention):
    y, risk, order = outcome_of(scored), scored["risk"].to_numpy(), rng.permutation(len(scored))
    np.testing.assert_equal(
        concordance(y[order], risk[order], convention).value, concordance(y, risk, convention).value
    )


@given(strategies.scored_rows(), st.sampled_from(["harrell", "uno"]))
def test_reversing_the_risks_gives_one_minus_c(scored, convention):
    forward, backward = (concordance(outcome_of(scored), sign * scored["risk"], convention).value for sign in (1, -1))
    np.testing.assert_allclose(forward, 1 - backward, atol=1e-12)


def test_missing_risks_are_dropped_and_counted():
    result = concordance(Y, [*RISK[:-1], np.nan], "uno")
    assert (result.value, result.rows_dropped) == (concordance(Y[:-1], RISK[:-1], "uno").value, 1)
    assert np.isnan(result.weights).tolist() == [False] * 9 + [True]


def test_no_comparable_pair_gives_nan():
    result = concordance(survival_outcome([1, 2], [0, 1]), [1, 2])
    assert np.isnan(result.value)
    assert result.comparable == 0


def test_a_convention_is_a_name_in_any_case_or_a_set_of_switches():
    assert concordance(Y, RISK, "Harrell").value == concordance(Y, RISK, ConcordanceConvention()).value == 55 / 62


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"convention": "harel"}, "one of 'harrell'"),
        ({"tiedMatchIn": True}, "tied_match_in"),
        ({"weight": "ipcw"}, "weight must be one of"),
        ({"risk": RISK[:3]}, "3 rows, but y has 10"),
        ({"risk": np.ones((10, 2))}, "one number per row"),
        ({"risk": ["high"] * 10}, "must hold numbers"),
        ({"risk": [np.nan] * 10}, "No row"),
        ({"tau": np.nan}, "tau must be"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        concordance(**{"y": Y, "risk": RISK} | arguments)
