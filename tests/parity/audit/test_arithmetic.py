import pytest

from parity.audit import Audit

YES, NO, OPEN = Audit.CONSISTENT, Audit.INCONSISTENT, Audit.CANNOT_BE_CHECKED
HAZARD = 'estimate = "1.50", low = "1.10", high = "2.05", symmetric = "log"'


@pytest.mark.parametrize(
    ("kind", "keys", "expected"),
    [
        # 0.7 - 0.65 can be up to 0.105, but 0.70 - 0.65 only up to 0.06.
        ("difference", 'first = "0.7", second = "0.65", value = "0.10"', YES),
        ("difference", 'first = "0.70", second = "0.65", value = "0.10"', NO),
        ("difference", 'first = "0.65", second = "0.70", value = "0.05"', NO),
        ("difference", 'first = "0.65", second = "0.70", value = "0.05", absolute = true', YES),
        ("difference", 'first = "12.4%", second = "10.6%", value = "1.8%"', YES),
        ("difference", 'first = "0.7", value = "0.1"', OPEN),
        ("ratio", 'numerator = 1, denominator = 8, value = "0.12"', YES),
        ("ratio", 'numerator = 1, denominator = 8, value = "0.13"', YES),
        ("ratio", 'numerator = 1, denominator = 8, value = "0.120"', NO),
        ("ratio", 'numerator = 1, denominator = "0.0", value = "30"', OPEN),
        ("change", 'before = 80, after = 60, value = "-25%"', YES),
        ("change", 'before = 80, after = 60, value = "-33%"', NO),
        ("total", 'parts = ["33%", "33%", "33%"], value = "100%"', YES),
        ("total", "parts = [33, 33, 33], value = 100", NO),
        ("product", "factors = [6, 200], value = 1201", NO),
        ("order", 'smaller = "0.71", larger = "0.7"', YES),
        ("order", 'smaller = "0.72", larger = "0.70"', NO),
        ("bootstrap", 'n = 2, value = "75%"', YES),
        ("bootstrap", 'n = 500, value = "67%"', NO),
        ("percentage", 'count = "1,065", total = 9484, value = "11.3%"', NO),
        ("percentage", 'total = 7, value = "43%"', YES),
        ("percentage", 'total = 7, value = "45%"', NO),
        ("percentage", 'count = 3, value = "45%"', OPEN),
        ("interval", 'estimate = "0.7", low = "0.72", high = "0.80"', YES),
        ("interval", 'estimate = "0.70", low = "0.72", high = "0.80"', NO),
        ("interval", 'estimate = "0.75", low = "0.80", high = "0.72"', NO),
        ("interval", 'estimate = "0.73", low = "0.72", high = "0.80", symmetric = "linear"', NO),
        # The standard error is log(2.05 / 1.10) / 3.92 = 0.159, so z is 2.55 and p is 0.011.
        ("interval", f'{HAZARD}, p_value = "0.011"', YES),
        ("interval", f'{HAZARD}, p_value = "<0.001"', NO),
        ("two_groups", 'counts = [9, 3], totals = [8, 10], p_value = "0.1"', NO),
        ("two_groups", 'counts = [0, 0], totals = [8, 10], p_value = "1.0"', YES),
        ("two_groups", 'counts = [2, 3], totals = [8, 10], percentages = ["25%", "33%"]', NO),
        ("two_groups", 'counts = [2, 3], p_value = "0.5"', OPEN),
        ("classification_table", 'sensitivity = "0.5"', OPEN),
    ],
)
def test_findings(audited, kind, keys, expected):
    (verdict,) = audited(f'claim = [{{ kind = "{kind}", {keys} }}]')
    assert verdict.status == expected, verdict.notes


@pytest.mark.parametrize(
    ("test", "r_function", "arguments"),
    [("chi-squared", "chisq.test", {"correct": False}), ("yates", "chisq.test", {}), ("fisher", "fisher.test", {})],
)
def test_p_values_are_rs(audited, r_session, tmp_path, test, r_function, arguments):
    script = tmp_path / "p.R"
    script.write_text("p <- function(name, ...) get(name)(matrix(c(12, 28, 25, 20), 2), ...)$p.value")
    (p_value,) = r_session.call("p", {"name": r_function, **arguments}, [script])
    for named in ("chi-squared", "yates", "fisher"):
        keys = f'counts = [12, 25], totals = [40, 45], p_value = "{p_value:.8f}", test = "{named}"'
        (verdict,) = audited(f'claim = [{{ kind = "two_groups", {keys} }}]')
        assert verdict.status == (YES if named == test else NO)


def test_a_fall_written_without_its_sign_is_pointed_out(audited):
    (verdict,) = audited('claim = [{ kind = "change", before = 80, after = 60, value = "25%" }]')
    assert verdict.status == NO
    assert "opposite sign" in verdict.notes[-1]
