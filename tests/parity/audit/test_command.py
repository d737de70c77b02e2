import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from parity.audit import audit
from parity.cli import main
from parity.errors import InputError

EXAMPLES = Path(__file__).parents[3] / "examples" / "audits"
TABLE = '[[claim]]\nkind = "classification_table"\nwhere = "Table 2"\nn = 100\n'
PIMA = '[data]\nname = "Pima"\noutcome = "y"\n[[claim]]\nkind = "result"\nleaves = 3\n[[analysis]]\nname = "a"\n'
FIT = '{ do = "fit", model = "tree" }'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE + "ppv = 0.70", r"claim 1 \(Table 2\), key 'ppv': 0.7 is not in quotes"),
        (TABLE + "ppv = 1", "key 'ppv': 1 is not in quotes"),
        (TABLE + 'ppv = "70"', 'write "70%"'),
        (TABLE + 'ppv = "0,70"', "is not a figure"),
        (TABLE + 'sensitivty = "0.7"', "key 'sensitivty': there is no such key. Did you mean sensitivity"),
        (TABLE + "tp = 2.5", "key 'tp': 2.5 is not a count"),
        (TABLE + "ppv = 70%", "not valid TOML.*line 5"),
        (TABLE, "nothing to check"),
        (TABLE + 'each = [{ ppv = "0.5" }, { where = "men", ppv = 0.5 }]', r"claim 1.2 \(Table 2, men\), key 'ppv'"),
        ('[[claim]]\nkind = "ratio"\nnumerator = 1', "claim 1, key 'value': it is needed"),
        ('[[claim]]\nkind = "sum"', "key 'kind': it must be one of"),
        ('[claim]\nkind = "total"', "key 'claim'"),
        ('title = "Empty"', r"no \[\[claim\]\]"),
        ("format = 2", "Upgrade r-parity"),
        (PIMA + 'steps = [{ do = "predict", on = "test" }]', r"Step 1 \(predict\) needs a model"),
        (PIMA + f'steps = [{FIT}, {{ do = "prune" }}]', "needs best, or a cross_validate"),
        (PIMA + f'steps = [{FIT}, {{ do = "prune", size = 3 }}]', "analysis 1, step 2, key 'size'"),
        (PIMA + 'steps = [{ do = "system" }]', "analysis 1, step 1"),
        (PIMA + 'steps = [{ do = "fit", model = "tree", settings = { method = "x" } }]', "no argument 'method'"),
        (PIMA + 'steps = [{ do = "fit", model = "tree", settings = { mincut = "stop()" } }]', "claim 1.*mincut"),
        (PIMA + 'steps = [{ do = "fit", model = "forest" }]', "forest needs time and event"),
        (PIMA + 'steps = [{ do = "split", size = 500 }]', "cannot draw 500 of the 200"),
        (PIMA + 'steps = [{ do = "split", size = 50 }]', "claim 1.*Key 'leaves': that step gives train_rows"),
        (PIMA.replace('"y"', '"died"') + f"steps = [{FIT}]", r"\[data\]: .*died"),
    ],
)
def test_a_mistake_is_reported_with_its_claim_and_key(audited, text, message):
    with pytest.raises(InputError, match=message):
        audited(text)


def test_the_template_runs_whole_and_replaces_nothing(tmp_path, monkeypatch, audited):
    monkeypatch.chdir(tmp_path)
    assert [main(["audit", *more]) for more in (["--init"], ["claims.toml"], ["--init"], [])] == [0, 0, 2, 2]
    first, _, commented = Path("claims.toml").read_text().partition("rerun the analysis ----\n")
    uncommented = "\n".join(line.removeprefix("#") for line in commented.splitlines())
    assert len(audited(f"{first}\n{uncommented}")) == 8


def test_reports(tmp_path, chromium):
    paths = {option: tmp_path / f"audit.{option}" for option in ("json", "junit", "html")}
    options = [f"--{option}={path}" for option, path in paths.items()]
    assert main(["audit", str(EXAMPLES / "yosefian-2015.toml"), *options]) == 1
    assert json.loads(paths["json"].read_text())["counts"]["inconsistent"] == 4
    assert len(ElementTree.parse(paths["junit"]).findall(".//failure")) == 4
    page = chromium(paths["html"])
    assert "Stated: 17%" in page.text
    assert "204 / 11" in page.text


def test_a_claim_that_cannot_be_checked_is_not_a_pass(tmp_path):
    (tmp_path / "c.toml").write_bytes('\ufeff[[claim]]\r\nkind = "result"\r\nc_index = "0.7"\r\n'.encode())
    assert main(["audit", str(tmp_path / "c.toml")]) == 3


def test_a_stored_claims_file_opens_whole():
    verdicts = audit(Path(__file__).parents[1] / "stored" / "claims-format-1.toml").verdicts
    assert [verdict.status.agrees for verdict in verdicts] == [True] * 14
