"""Python values against the results of real R code."""

import numpy as np
import pandas as pd
import pytest

from parity.errors import InputError
from parity.golden import listing
from parity.golden.code import RCode
from parity.golden.matching import Matcher
from parity.golden.result import as_python, unpack
from parity.ground.tolerances import ROUNDING, Tolerance
from parity.views.terminal import place
from rbridge import RError, RSession

pytestmark = pytest.mark.live
nan = np.nan


@pytest.fixture(scope="module")
def r():
    with RSession() as session:  # not the shared one, since code runs in its global environment
        yield lambda code, **data: unpack(RCode([code], data, 1).answer(session).outputs)


def labelled(values, rows, columns):
    return pd.DataFrame(values, list(rows), list(columns))


FRAME = {"x": [1, 2], "g": ["u", "v"]}
# R code, values that match it, and values that do not.
TABLE = [
    ("2", [2, 2.0, np.float32(2), [2], np.array(2), 2 + 1e-13], [2 + 1e-11, "2", [2, 2], [[2]], None, nan, [], {2}]),
    ("c(1, 1)", [[1, 1], (1, 1), pd.Series([1, 1], [5, 9])], [1, [1], [[1, 1]], np.ones((2, 1)), [True, True]]),
    ("c(1, 2)", [np.arange(1, 3)], [np.ma.array([1, 2], mask=[0, 1]), [1, "2"], {"a": 1, "b": 2}, [1, [2]], 1j]),
    ("numeric()", [[], np.array([])], [None, 0, np.empty((0, 3))]),
    ("NULL", [None], [[], nan, "NULL"]),
    ("c(Inf, 0)", [[np.inf, -0.0]], [[-np.inf, 0], [1e308, 0], [np.inf, 1e-300]]),
    ("c(NA, NaN)", [[nan, nan], [None, nan], [pd.NA, nan]], [[None, None], [0, nan], ["NA", nan]]),
    ("c(TRUE, NA)", [[True, None], pd.array([True, None])], [[1, None], [True, False], ["TRUE", None]]),
    ("c('NA', NA, 'é ')", [["NA", None, "é "], pd.Series(["NA", None, "é "])], [["NA", "NA", "é "], ["NA", None, "é"]]),
    (
        "c(a = 1, b = 2)",
        [[1, 2], {"b": 2, "a": 1}, pd.Series({"a": 1, "b": 2}), pd.Series([1, 2])],
        [{"a": 2, "b": 1}, {"a": 1}, {"a": 1, "b": 2, "c": 3}, pd.Series({"b": 1, "a": 2})],
    ),
    ("table(c(4, 4, 6))", [{4: 2, 6: 1}, pd.Series([4, 4, 6]).value_counts()], [pd.Series({6: 2, 4: 1})]),
    ("matrix(1:6, 2)", [[[1, 3, 5], [2, 4, 6]]], [[[1, 2], [3, 4], [5, 6]], [1, 2, 3, 4, 5, 6], [1, 3, 5]]),
    ("rbind(a = c(x = 1), b = 2)", [labelled([1, 2], "ab", "x")], [labelled([1, 2], "ab", "y"), [1, 2]]),
    ("array(1:8, c(2, 2, 2))", [np.arange(1, 9).reshape(2, 2, 2).T], [np.arange(1, 9).reshape(2, 2, 2)]),
    ("survival::Surv(c(3, 4), c(1, 0))", [[[3, 1], [4, 0]]], [[3, 4]]),
    (
        "factor(c('b', NA), c('b', 'a'))",
        [["b", None], pd.Categorical(["b", None], ["b", "a"])],
        [[1, None], pd.Categorical(["b", None], ["a", "b"]), pd.Categorical(["b", None])],
    ),
    ("factor(c(3, 5))", [pd.Categorical([3, 5]), ["3", "5"]], [[1, 2]]),
    (
        "data.frame(x = 1:2, g = c('u', 'v'))",
        [pd.DataFrame(FRAME), pd.DataFrame(FRAME, [7, 3]), FRAME],
        [pd.DataFrame(FRAME)[["x"]], pd.DataFrame(FRAME).assign(z=0), pd.DataFrame(FRAME)[:1], list(FRAME.values())],
    ),
    ("data.frame(x = 1:2, row.names = c('a', 'b'))", [labelled([1, 2], "ab", "x")], [labelled([1, 2], "ba", "x")]),
    (
        "list(a = list(1, 'x'), b = NULL)",
        [{"b": None, "a": [1, "x"]}, [(1, "x"), None]],
        [{"a": [1, "x"]}, {"a": [1, "y"], "b": None}, {"a": [1], "b": None}, "ab"],
    ),
    ("list(a = 1, a = 2, 3)", [[1, 2, 3]], [{"a": 1, "": 3}]),
    ("list()", [[], {}], [None, [1], {"a": 1}, ""]),
]


@pytest.mark.parametrize(("code", "right", "wrong"), TABLE, ids=[row[0] for row in TABLE])
def test_only_the_same_value_matches(r, code, right, wrong):
    result, matcher = r(code), Matcher(ROUNDING)
    assert [matcher.mismatch(result, value) for value in right] == [None] * len(right)
    assert [value for value in wrong if not matcher.mismatch(result, value)] == []
    assert Matcher(ROUNDING, strict_nan=True).mismatch(result, as_python(result)) is None


def test_strict_nan_tells_na_from_nan(r):
    found = Matcher(ROUNDING, strict_nan=True).mismatch(r("c(NaN, NA)"), [nan, nan]).named[0]
    assert (found.where, found.r, found.other) == ("element 2", "NA", "NaN")


def test_a_mismatch_names_the_first_the_count_and_the_worst(r):
    found = Matcher(ROUNDING).mismatch(r("list(fit = c(a = 1, b = 2, c = 4))"), {"fit": [1, 2.5, 40]}).named[0]
    assert (found.output, found.where, found.r, found.other) == ("result$fit", "element 2 (b)", "2.0", "2.5")
    assert (found.n_differing, found.n_values, found.worst) == (2, 3, "element 3 (c): 4.0 against 40.0")


@pytest.mark.parametrize(
    ("code", "value", "named", "counts"),
    [
        ("list(a=1, b=2, c=3)", {"a": 1.5, "b": 2.5, "c": 3}, ["result$a", "result$b"], (2, 3, 0)),
        ("c(a=1, b=2, c=3)", [0, 2, None], ["result at element 1 (a)", "result at element 3 (c)"], (2, 3, 0)),
        ("list(a=1, b=2, c=3)", {"a": 1, "c": 4}, ["the sorted names of result at position 2", "result$c"], (1, 2, 1)),
        (
            "list(n = 1:2, list(d = data.frame(x = 1:2, g = c('u', 'v')), TRUE))",
            [[1], [pd.DataFrame({"x": [1, 3], "g": ["w", "v"]}), False]],
            [
                "the shape of result$n",
                "result[[2]]$d$x at element 2",
                "result[[2]]$d$g at element 1",
                "result[[2]][[2]]",
            ],
            (3, 5, 1),
        ),
        ("list(1:500, 1)", [np.zeros(500), 0], [f"result[[1]] at element {i}" for i in range(1, 21)], (501, 501, 0)),
    ],
)
def test_every_element_that_differs_is_named(r, code, value, named, counts):
    found = Matcher(ROUNDING).mismatch(r(code), value)
    assert list(map(place, found.named)) == named
    assert (found.n_differing, found.n_values, found.n_layouts) == counts


def test_differences_past_the_first_twenty_are_named_by_position(r):
    value = {"a": np.r_[np.zeros(30), 31, 0, 33], "m": [[1, 0], [0, 0]], "z": 0, "s": [1, 2]}
    found = Matcher(ROUNDING).mismatch(r("list(a = 1:33, m = matrix(c(1, 0, 5, 5), 2), z = 1, s = 1)"), value)
    assert listing.with_values(found, "Python", ROUNDING)[20:24] == [
        "  also result$a: 11 at elements 21-30, 32",
        "  also result$m: 2 at rows 1-2 and column 2",
        "  also result$z",
        "  also the shape of result$s",
    ]


def test_a_tolerance_may_be_absolute_alone(r):
    matcher = Matcher(Tolerance("", absolute=0.1))
    assert [bool(matcher.mismatch(r("0"), value)) for value in (0.09, 0.11)] == [False, True]


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("lm(mpg ~ wt, mtcars)", r"result\$call .* such as coef\(fit\)"),
        ("list(1, Sys.Date())", r"result\[\[2\]\] has class 'Date'.* format\(\)"),
        ("1i", r"Re\(\)"),
    ],
)
def test_an_unsupported_result_says_what_to_return(r, code, advice):
    with pytest.raises(RError, match=advice):
        r(code)


def test_data_arrives_as_values(r):
    text = '"); stop("pasted'
    data = {"n": [1, None], "b": [True], "t": [text, None], "l": [[1.5], "a"], "d": pd.DataFrame({"s": [text]})}
    code = "list(n, b, t, l, d$s, c(class(n), class(b), class(t), class(l)))"
    expected = [[1, None], True, [text, None], [1.5, "a"], text, ["integer", "logical", "character", "list"]]
    assert Matcher(ROUNDING, strict_nan=True).mismatch(r(code, **data), expected) is None


def test_the_hash_follows_what_r_receives():
    def digest(code="x", seed=1, **data):
        return RCode([code], data, seed).case.input_hash()

    values = [1, 1.0, True, "1", [1, 2], [[1], [2]], [[1, 2]], {"a": 1}, {"b": 1}, None, [None, 1.0], [nan, 1.0], "NA"]
    values += [np.ones((1, 2)), np.ones((2, 1)), pd.Categorical(["1"]), pd.DataFrame({"a": [1]}), [None, "NA"]]
    digests = [digest(x=value) for value in values] + [digest(y=1), digest("y", x=1), digest(seed=2, x=1)]
    assert len(set(digests)) == len(digests)
    assert digest(x=[nan, 1.0], y=range(2)) == digest(y=np.int8([0, 1]), x=np.array([-nan, 1]))


@pytest.mark.parametrize(
    ("parts", "data", "seed", "message"),
    [(["x"], {"x": {1}}, 1, "Cannot send x"), (["1"], {}, 1.5, "seed"), (["x", [1]], {}, 1, "data by name")],
)
def test_bad_input_is_named(parts, data, seed, message):
    with pytest.raises(InputError, match=message):
        RCode(parts, data, seed)
