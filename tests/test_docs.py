"""The examples in the manual run."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def python_of(page):
    return "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE))


PAGES = [
    pytest.param(page, id=page.name, marks=[pytest.mark.live] if "rbridge" in python_of(page) else [])
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    if python_of(page)
]


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_code_runs_and_prints(page, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec(python_of(page), {})
    assert capsys.readouterr().out


def test_the_forest_example_prints_rs_figures(capsys):
    runpy.run_path(ROOT / "examples" / "survival_forest.py")
    assert capsys.readouterr().out == "Harrell's C: 0.7284422\nIntegrated Brier score: 0.1714626\n"
