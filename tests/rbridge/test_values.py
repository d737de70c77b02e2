"""Values cross to R and back without loss."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from rbridge.values import encode

CALLS = [Path(__file__).with_name("calls.R")]

FRAME = pd.DataFrame(
    {
        "a b": [0.137253, -0.0, 5e-324, np.nan],
        "1x": [1, -(2**31) + 1, 2**31 - 1, 0],
        "if": pd.array([1, None, 3, 4], "Int64"),
        "größe": [True, False, True, True],
        "maybe": pd.array([True, None, False, None], "boolean"),
        "text": ["é€😀", None, "NA", '"); quit("'],
        "factor": pd.Categorical(["a", None, "B", "a"], ["c", "a", "unused", "B"]),
        "ordered": pd.Categorical(["low", "high", "low", "low"], ["low", "high"], ordered=True),
    }
)


def echo(session, value):
    return session.call("identity", {"x": value})


@pytest.mark.parametrize("rows", [4, 2])
def test_a_data_frame_comes_back_the_same(r_session, rows):
    back = echo(r_session, FRAME[:rows])
    pd.testing.assert_frame_equal(back, FRAME[:rows], check_exact=True)
    assert back["a b"].to_numpy().tobytes() == FRAME["a b"][:rows].to_numpy().tobytes()


def test_an_empty_data_frame_keeps_its_columns(r_session):
    back = echo(r_session, FRAME[:0])
    assert (back.shape, list(back), back["factor"].dtype) == ((0, 8), list(FRAME), FRAME["factor"].dtype)


def test_r_sees_the_right_types_and_missing_values(r_session):
    seen = r_session.call("describe", {"frame": FRAME}, CALLS)
    classes = ["numeric", "integer", "integer", "logical", "logical", "character", "factor", "ordered"]
    assert seen["classes"].tolist() == classes
    assert seen["missing"].tolist() == [1, 0, 1, 0, 2, 1, 1, 0]
    exact = r_session.call("exact_text", {"x": FRAME["a b"]}, CALLS)
    assert [float.fromhex(text) for text in exact[:3]] == FRAME["a b"][:3].tolist()


@given(arrays(np.uint64, array_shapes(max_dims=3, min_side=0)))
def test_every_bit_pattern_of_a_double_survives(r_session, bits):
    back = echo(r_session, bits.view(np.float64))
    assert (back.shape, back.tobytes()) == (bits.shape, bits.tobytes())


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_text_stays_text(r_session, text):
    assert echo(r_session, text).tolist() == [text]


def test_a_matrix_keeps_its_orientation(r_session):
    assert r_session.call("rowSums", {"x": np.array([[1, 2, 3], [10, 20, 30]])}).tolist() == [6, 60]


def test_integers_beyond_rs_become_exact_doubles(r_session):
    for values in ([-(2**31), 1], [2**53, 1], np.array([2**32 - 1], np.uint32)):
        assert echo(r_session, np.array(values)).tolist() == list(values)


def test_categories_of_numbers_become_labels_in_their_order(r_session):
    back = echo(r_session, pd.Categorical([10, 2, 10], [10, 2]))
    assert (list(back), list(back.categories)) == (["10", "2", "10"], ["10", "2"])


def test_nested_values(r_session):
    back = echo(r_session, {"none": None, "list": [1.5, "a"], "empty": {}})
    assert (back["none"], [item.tolist() for item in back["list"]], len(back["empty"])) == (None, [[1.5], ["a"]], 0)


def test_r_sorts_labels_as_python_does(r_session):
    labels = np.array(["a", "B", "c", "D"])
    assert r_session.call("sorted_levels", {"x": labels}, CALLS).tolist() == sorted(labels)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "named 'a'"),
        (pd.DataFrame({"id": [2**53 + 1]}), r"'id' holds integers past 2\*\*53"),
        (pd.DataFrame({"seen": pd.to_datetime(["2020-01-01"])}), "'seen' has type datetime"),
        (pd.DataFrame({"arm": pd.Categorical([1, "1"])}), "read the same"),
        ("a\0b", "NUL"),
    ],
)
def test_what_would_be_lost_is_refused(value, message):
    with pytest.raises((ValueError, TypeError), match=message):
        encode(value)
