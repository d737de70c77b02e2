import pytest

from parity.audit import Audit
from parity.errors import InputError

TOTAL = '[[claim]]\nkind = "total"\nvalue = 1\n'
RESULT = '[[claim]]\nkind = "result"\nleaves = 3\n'
ANALYSIS = '[[analysis]]\nname = "a"\nsteps = [{{ {} }}]\n'
TREE = ANALYSIS.format('do = "fit", model = "tree"')
PAST_A_LIMIT = {
    "dotted key": ("a." * 30_000 + "a = 1", "over 16 dotted parts"),
    "quoted header": ("[" + "\"=\" . ',' . " * 15_000 + "a]", "over 16 dotted parts"),
    "key after odd texts": ("a = ['''\"''', \"\\\"'#\"] # '''\n" + "a." * 30_000 + "a = 1", "over 16 dotted parts"),
    "integer": ("format = " + "9" * 5000, "number of over 100 characters"),
    "hexadecimal": (TOTAL + f"parts = [0x{'f' * 5000}]", "number of over 100 characters"),
    "figure": (TOTAL + 'parts = ["9e99"]', r"up to 1e\+30"),
    "lists": ("a = " + "[" * 5000, "nested over 16 deep"),
    "tables": ("a = " + "{b=" * 5000, "nested over 16 deep"),
    "bytes": ("#" * 5_000_001, "over 5,000,000 bytes"),
    "lines": ("\n" * 200_001, "over 200,000 lines"),
    "marks": (f"a = [{'1,' * 200_000}]", "over 100,000 keys"),
    "text": (f'title = "{"a" * 10_001}"', "text of over 10,000"),
    "claims": (TOTAL + f"each = [{'{},' * 10_001}]", "10,000 claims"),
    "shared values": (TOTAL + f"parts = [{'1,' * 1000}]\neach = [{'{},' * 1000}]", "50,000 values"),
    "results": (TREE + RESULT + f"each = [{'{},' * 1001}]", "over 1,000 figures"),
    "analyses": (TREE * 101 + RESULT, "at most 100 items"),
    "seeds": (TREE + "seeds = 1000000000\n" + RESULT, "key 'seeds'.*10000"),
    "trees": (ANALYSIS.format('do = "fit", model = "forest", settings = { ntree = 1e9 }') + RESULT, "up to 100,000"),
    "sample": (
        ANALYSIS.format('do = "fit", model = "forest", settings = { sampsize = 2000000000 }') + RESULT,
        "sampsize may be up to 10,000,000",
    ),
    "resamples": (ANALYSIS.format('do = "pec", model = "forest", B = 1000000000') + RESULT, "key 'B'"),
}


@pytest.mark.parametrize(("text", "message"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused(audited, text, message):
    with pytest.raises(InputError, match=message):
        audited(text)


def test_texts_and_comments_may_hold_anything(audited):
    noise = "a." * 40 + "[{" * 40 + "9" * 200
    (verdict,) = audited(f'title = \'{noise}\'\nsource = """\n"{noise}""""\n# {noise}\n{TOTAL}parts = [1]')
    assert verdict.status == Audit.CONSISTENT


def test_a_data_files_name_that_is_too_long_is_missing_data(audited):
    (verdict,) = audited(f'data = {{ file = "{"a" * 300}", outcome = "y" }}\n{RESULT}')
    assert verdict.status == Audit.CANNOT_BE_CHECKED
