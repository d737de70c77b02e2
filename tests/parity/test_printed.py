from fractions import Fraction

import numpy as np
import pytest

from parity.errors import InputError
from parity.ground.printed import Printed


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("0.70", "0.695", "0.705"),
        ("0.7", "0.65", "0.75"),
        (" .70 ", "0.695", "0.705"),
        ("0\N{MIDDLE DOT}70", "0.695", "0.705"),
        ("12.4%", "0.1235", "0.1245"),
        ("12 %", "0.115", "0.125"),
        ("1,065", "1064.5", "1065.5"),
        ("\N{MINUS SIGN}0.03", "-0.035", "-0.025"),
        ("1.2e-4", "0.000115", "0.000125"),
        ("<0.001", "0", "0.001"),
        ("> 99%", "0.99", "1"),
    ],
)
def test_digits_set_the_interval(text, low, high):
    figure = Printed.parse(text)
    assert (figure.low, figure.high) == (Fraction(low), Fraction(high))


@pytest.mark.parametrize("text", ["", ".", "%", "0,713", "1,06", "nan", "0.7 0.8", "1e999", "<5", "1" * 200, 0.7])
def test_what_is_no_figure_is_refused(text):
    with pytest.raises(InputError, match="figure"):
        Printed.parse(text)


def test_a_float_on_the_boundary_is_admitted_from_both_sides():
    assert Fraction(0.705) != Fraction("0.705")
    assert Printed.parse("0.70").admits(0.705)
    assert Printed.parse("0.71").admits(np.float64(0.705))
    assert not Printed.parse("0.70").admits(0.7050001)
    assert not Printed.parse("0.70").admits(Fraction("0.705") + Fraction(1, 10**20))
    assert not Printed.parse("0.70").admits(np.nan)


@pytest.mark.parametrize(
    ("text", "number", "extra", "shown"),
    [
        ("0.70", 0.7, 0, "0.70"),
        ("0.70", 0.71349, 2, "0.7135"),
        ("12.4%", Fraction(1, 3), 0, "33.3%"),
        ("1,065", 12345.6, 0, "12,346"),
        ("1.2e-4", 0.000138, 0, "0.00014"),
        ("0.03", -0.001, 0, "0.00"),
        ("0.03", np.nan, 0, "nan"),
    ],
)
def test_a_number_is_shown_to_the_same_digits(text, number, extra, shown):
    assert Printed.parse(text).show(number, extra) == shown
