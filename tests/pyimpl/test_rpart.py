"""What pyimpl.rpart must do beyond AdaBoost's needs. Its trees for AdaBoost are tested in tests/parity."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyimpl
from parity import datasets
from pyimpl import AdaBoost
from pyimpl.boost.outputs import GENTLE
from pyimpl.boost.stages import Settings, State, boost
from pyimpl.predictors import Predictors
from pyimpl.rpart.controls import Controls
from pyimpl.rpart.methods import anova
from pyimpl.rpart.preparing import lay_out
from pyimpl.rpart.route import allocate_routing
from pyimpl.rpart.trees import DECISIONS, EVERYTHING, allocate_tree_buffers, copy_from_buffers
from pyimpl.rpart.workspace import Workspace

R_SCRIPT = Path(__file__).with_name("classifiers.R")
PACKAGE = Path(pyimpl.__file__).parent
INTERNALS = Path(__file__).parents[2] / "docs" / "internals"


def regression_tree(X, y, weight, cp, detail):
    """Grown by one round of the boosting kernel, since a kernel of its own would take seconds to compile."""
    predictors, values = Predictors.learn(X, "rpart")
    data, controls, n = lay_out(predictors.columns, values), Controls.of(AdaBoost(cp=cp)), len(y)
    response, work = anova.make_response(y, weight.copy()), Workspace.allocate(data, n, controls.maxdepth)
    buffers = allocate_tree_buffers(data, response, controls, n, 1)
    state = State(
        np.ones(n), np.zeros(n), allocate_routing(n), np.empty(len(buffers.nodes)), np.empty(n), np.empty((2, n))
    )
    settings, sample = Settings(GENTLE, 0.0, False, False), np.arange(n, dtype=np.uint32)[np.newaxis]

    def grow(kept):
        response.weight[:] = weight
        boost(data, controls, response, settings, sample, work, state, buffers, detail, kept, np.empty(1))
        return copy_from_buffers(buffers, 1, work.used)

    return grow(grow(np.zeros(0, bool)).nodes["split"] >= 0)


@pytest.mark.parametrize(("name", "response", "cp"), [("Carseats", "Price", 0.01), ("pbc", "albumin", 0.001)])
def test_the_anova_method_is_rs_on_a_weighted_measurement(r_session, name, response, cp):
    data = datasets.load(name).drop(columns="y", errors="ignore").rename(columns={response: "y"})
    X, y, weight = data.drop(columns="y"), np.array(data["y"], float), np.arange(len(data)) % 7 / 3 + 0.1
    expected = r_session.call("regression_tree", {"data": data, "weights": weight, "cp": cp}, [R_SCRIPT])
    for detail in (DECISIONS, EVERYTHING):
        trees = regression_tree(X, y, weight, cp, detail)
        for ours, theirs in {"size": "n", "weight": "wt", "risk": "dev", "value": "yval"}.items():
            assert_array_equal(trees.nodes[ours], expected[theirs])
    assert_array_equal(trees.splits["improve"], expected["improve"])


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
