"""How pyimpl.rpart is arranged. Its trees are set against R's in tests/parity."""

import re
from pathlib import Path

import pytest

import pyimpl

PACKAGE = Path(pyimpl.__file__).parent
INTERNALS = Path(__file__).parents[2] / "docs" / "internals"


def test_rpart_does_not_depend_on_boosting():
    sources = list((PACKAGE / "rpart").rglob("*.py"))
    assert sources
    assert [source.name for source in sources if "boost" in source.read_text(encoding="utf-8").lower()] == []


@pytest.mark.parametrize(("folder", "page"), [("rpart", "rpart.md"), ("boost", "ada.md")])
def test_each_kernel_module_names_a_section_of_its_rules(folder, page):
    headings = re.findall(r"^#+ (.*)", (INTERNALS / page).read_text(encoding="utf-8"), re.MULTILINE)
    texts = [source.read_text(encoding="utf-8") for source in (PACKAGE / folder).rglob("*.py")]
    kernels = [text for text in texts if re.search(r"^@(kernel|routine|step)$", text, re.MULTILINE)]
    assert kernels
    for text in kernels:
        assert any(f'docs/internals/{page}, "{heading}"' in text for heading in headings), text.splitlines()[0]
