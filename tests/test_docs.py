"""The examples in the manual run."""

import re
import runpy
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
TUTORIAL = ROOT / "docs" / "tutorial.md"  # it writes files, so it has a test of its own


def blocks_of(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def python_of(page):
    return "\n".join(blocks_of(page))


PAGES = [
    pytest.param(page, id=page.name, marks=[pytest.mark.live] if "rbridge" in python_of(page) else [])
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    if python_of(page) and page != TUTORIAL
]


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_code_runs_and_prints(page, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec(python_of(page), {})
    assert capsys.readouterr().out


def test_the_forest_example_prints_rs_figures(capsys):
    runpy.run_path(ROOT / "examples" / "survival_forest.py")
    assert capsys.readouterr().out == "Harrell's C: 0.7284422\nIntegrated Brier score: 0.1714626\n"


def test_the_tutorial_shows_what_its_code_gives_and_ends_at_rs_figure(capsys, monkeypatch, tmp_path):
    text, scope = TUTORIAL.read_text(encoding="utf-8"), {}
    analysis, wrong_port, mended_port = blocks_of(TUTORIAL)
    monkeypatch.chdir(tmp_path)
    exec(analysis, scope)
    assert f"$ python analysis.py\n{capsys.readouterr().out}```" in text
    scores = pd.read_csv("scores.csv")
    exec(wrong_port, scope)
    assert f"port:c_index  {scope['c_index'](**scores)}\n" in text
    exec(mended_port, scope)
    assert scope["c_index"](**scores) == pytest.approx(0.7092798727850977, rel=1e-12)  # survival::concordance
