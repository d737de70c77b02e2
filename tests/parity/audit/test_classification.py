import itertools
import math
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parity.audit import Audit
from parity.audit.classification import ClassificationTable


def rates_of(tp, fp, fn, tn):
    n = tp + fp + fn + tn
    parts = {
        "prevalence": (tp + fn, n),
        "misclassification": (fp + fn, n),
        "accuracy": (tp + tn, n),
        "sensitivity": (tp, tp + fn),
        "specificity": (tn, tn + fp),
        "ppv": (tp, tp + fp),
        "npv": (tn, tn + fn),
    }
    return {name: Fraction(*part) for name, part in parts.items() if part[1]}


def printed(rate, digits, rule=ROUND_HALF_UP, percent=False):
    exact = Decimal(rate.numerator * (100 if percent else 1)) / rate.denominator
    return f"{exact.quantize(Decimal(10) ** -digits, rule):f}{'%' * percent}"


def claim(n, **figures):
    return ClassificationTable(kind="classification_table", n=n, **figures)


RATES = list(rates_of(1, 1, 1, 1))
cells = st.sampled_from([4, 40, 2500, 250_000]).flatmap(lambda most: st.tuples(*[st.integers(0, most)] * 4)).filter(any)
styles = st.tuples(st.integers(0, 4), st.sampled_from([ROUND_HALF_UP, ROUND_HALF_EVEN]), st.booleans())


@settings(max_examples=300)
@given(cells, st.dictionaries(st.sampled_from(RATES), styles))
def test_a_true_table_rounded_is_never_inconsistent(table, chosen):
    rates = rates_of(*table)
    figures = {name: printed(rates[name], *style) for name, style in chosen.items() if name in rates}
    stated = claim(sum(table), **figures or {"tp": table[0]})
    found = stated.find(stated.stated)
    assert sum(found.values()) == sum(table)
    assert all(getattr(stated, name).admits(rates_of(**found)[name]) for name in figures)


@given(
    st.integers(1, 14), st.dictionaries(st.sampled_from(RATES), st.integers(0, 20), min_size=1, max_size=4), st.data()
)
def test_the_search_agrees_with_listing_every_table(n, twentieths, data):
    digits = data.draw(st.integers(1, 2))
    stated = claim(n, **{name: printed(Fraction(value, 20), digits) for name, value in twentieths.items()})
    tables = [
        rates_of(*three, n - sum(three)) for three in itertools.product(range(n + 1), repeat=3) if sum(three) <= n
    ]

    def fitting(names):
        return [
            each for each in tables if all(name in each and getattr(stated, name).admits(each[name]) for name in names)
        ]

    assert (stated.judge().finding == Audit.CONSISTENT) == bool(fitting(twentieths))
    if not fitting(twentieths):
        conflict = stated.smallest_conflict()
        assert not fitting(conflict)
        assert all(map(fitting, itertools.combinations(twentieths, len(conflict) - 1)))
        return
    for rate in set(RATES) - set(twentieths):
        values = [1000 * each[rate] for each in fitting(twentieths) if rate in each]
        ends = sorted({math.floor(min(values)), math.ceil(max(values))}) if values else []
        assert stated.implied(rate) == (" to ".join(f"{end / 1000:.3f}" for end in ends) or "undefined")


def test_a_million_rows():
    # With these two, accuracy is a weighted mean of them, and so at most 0.905.
    figures = {"sensitivity": "0.80", "specificity": "0.90", "prevalence": "0.3", "ppv": "0.8"}
    judgement = claim(10**6, **figures, accuracy="0.92").judge()
    assert judgement.finding == Audit.INCONSISTENT
    assert len(claim(10**6, **figures, accuracy="0.92").smallest_conflict()) == 3
    assert claim(10**6, sensitivity="0.80", specificity="0.90").implied("accuracy") == "0.795 to 0.905"


def test_a_search_without_end_is_not_a_verdict(monkeypatch):
    monkeypatch.setattr("parity.audit.lattice._MOST_BATCHES", 20)
    assert claim(10**6, ppv="0.5000001").judge().finding == Audit.CANNOT_BE_CHECKED


@pytest.mark.parametrize("n", [0, 10**8])
def test_sizes_past_the_limit_are_refused(n):
    with pytest.raises(ValueError, match="n must be from 1"):
        claim(n, ppv="0.5")
