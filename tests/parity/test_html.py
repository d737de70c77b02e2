"""The pages, as Chromium shows them."""

import base64
import itertools
import re
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

from parity.checking.cases import check
from parity.cli import main
from parity.ground.case import Case
from parity.ground.fixture import Answer
from parity.ground.verdict import Evidence, Interval, Status, Verdict
from parity.judging.engines import run_pyimpl
from parity.judging.exact import judge_outputs
from parity.procedures import catalog
from parity.procedures.nodes import node_paths, show_node
from parity.views.html import as_html
from parity.views.trees import draw_tree
from tests.parity.planted.mistakes import judged

ODD_NAME = '<script>$a$ "年齢" ж\''


@pytest.fixture
def show(chromium, tmp_path):
    def show(verdicts, title="A port against R", command="parity check"):
        path = tmp_path / "page.html"
        path.write_bytes(as_html(verdicts, title, command))
        return chromium(path)

    return show


def drawn(seen, caption):
    (texts,) = (texts for said, texts in seen.plots if caption in said)
    return texts


def test_the_command_writes_verdicts_then_plots_then_how_to_repeat_it(chromium, tmp_path):
    path = tmp_path / "page.html"
    assert main(["check", "forest/veteran/own-seed", "--html", str(path)]) == 0
    seen = chromium(path)
    assert seen.headings[1:] == [
        "Verdicts",
        "Where the two agree",
        "Where R has a known defect",
        "R's call",
        "To repeat this",
    ]
    assert seen.rows[1] == [
        "within tolerance",
        "forest/veteran/own-seed",
        "Not judged: the curves of 132 of the 137 training rows.",
    ]
    assert ["forest/veteran/own-seed", "oob_error", "0.304688", "0.30611"] in seen.rows
    assert {"oob_mortality", "R", "Python"} <= set(drawn(seen, "Python against R for forest"))
    assert "parity check forest/veteran/own-seed --html" in seen.text
    assert "randomForestSRC 3.6.0" in seen.text.partition("Made with")[2]


def test_what_differs_comes_first_and_is_drawn(show):
    interval = Interval("C-index", 0.70, 0.71, -0.004, 0.024, 0.02, Status.INCONCLUSIVE)
    seen = show(
        [
            judged("concordance/veteran/harrell")[1],
            Verdict("seeds", Status.INCONCLUSIVE, "port", intervals=(interval,)),
            judged("forest/veteran/stumps", "the root at depth 1")[1],
            judged("survival-tree/veteran/saturated", "> without the tolerance")[1],
            judged("brier/veteran/pec-event-times", "G(T) for G(T-)")[1],
            judged("concordance/veteran/harrell", "tied events are compared")[1],
        ]
    )
    assert [row[0] for row in seen.rows[1:6]] == [*["differs"] * 4, "inconclusive"]
    assert seen.rows[6][1:] == ["concordance/veteran/harrell", ""]
    stump = drawn(seen, "tree 1, node 1 (root)")
    assert stump[:2] == ["prior <= 0", "87 rows"]
    assert stump[stump.index("R") + 1 :] == ["leaf 1", "87 rows", "port"]
    deep = drawn(seen, "tree 1, node 85")
    assert deep.index("age <= 54") < deep.index("R") < deep.index("diagtime <= 3")
    assert {"time", "port - R"} <= set(drawn(seen, "brier at time 25"))
    assert "concordant" in drawn(seen, "pairs at concordant pairs")
    assert "C-index" in drawn(seen, "The gap between port and R")


def test_many_agreements_are_counted_and_named_only_at_the_end(show):
    verdicts = list(check(catalog.select("concordance/")))
    seen = show([*verdicts, judged("tree/Pima/default", "cuts at data values")[1]])
    first, _, rest = seen.text.partition("Where the two agree")
    assert seen.rows[1][:2] == ["differs", "tree/Pima/default"]
    assert sum(map(int, re.findall(r"concordance: (\d+) case", first))) == len(verdicts)
    assert "concordance/" not in first
    assert all(verdict.case in rest.partition("The cases that agree")[2] for verdict in verdicts)


def test_names_stay_text_and_rows_stay_out(show, tmp_path):
    (case,) = catalog.select("survival-tree/simulated-levels/saturated")
    train = case.data["train"][["time", "event", "levels32"]].rename(columns={"levels32": ODD_NAME})
    train = train.assign(time=train["time"] + 0.987654, unused=123456.789)
    train.index = [f"patient-{number}" for number in range(len(train))]
    case = Case(ODD_NAME, "survival-tree", {"train": train}, {"nodedepth": 1})
    outputs = run_pyimpl(case)
    nodes = outputs["nodes"].copy()
    nodes["levels"][0], _, level = nodes["levels"][0].rpartition(", ")
    answer = Answer(outputs, Evidence("live", ODD_NAME, {"R": "4.5.3"}, ""), "")
    verdict = judge_outputs(case, answer, f"{ODD_NAME}\x01", outputs | {"nodes": nodes})

    seen = show([replace(verdict, notes=("<img src=x>",))], ODD_NAME, f"parity compare {ODD_NAME}")
    assert seen.headings[:3] == [ODD_NAME, "Verdicts", ODD_NAME]
    assert "<img src=x>" in seen.rows[1][2]
    assert " ".join(drawn(seen, "tree 1, node 1 (root)")).count(ODD_NAME) == 3
    assert f"Only R sends left: {level}." in seen.text
    source = (tmp_path / "page.html").read_text()
    pictures = [base64.b64decode(svg).decode() for svg in re.findall(r'base64,([^"]+)', source)]
    assert not re.search(r"patient-|123456\.789|\.987654", "".join([source, *pictures]))


def test_a_table_of_nodes_that_is_no_tree_is_still_drawn():
    _, verdict = judged("forest/veteran/stumps")
    nodes = verdict.sides.r["nodes"].copy()
    nodes["tree"] = 1
    (case,) = catalog.select(verdict.case)
    answer = Answer(verdict.sides.r, verdict.evidence, "")
    page = as_html([judge_outputs(case, answer, "port", verdict.sides.r | {"nodes": nodes})], "", "")
    assert b"The first node that differs, in red: tree 2, node 1 (root)" in page


def test_a_tree_of_19_leaves_is_legible_and_no_boxes_overlap():
    nodes = judged("tree/Pima/default")[1].sides.r["nodes"]
    depths = [len(path) for path in node_paths(nodes, 0).values()]
    figure = Figure((9, 7), layout="constrained")
    axes = figure.subplots()
    draw_tree(axes, [show_node(node).replace(", ", "\n") for node in nodes], depths)
    figure.draw_without_rendering()
    boxes = [text.get_bbox_patch().get_window_extent() for text in axes.texts]
    assert np.count_nonzero(nodes["variable"] == "") == 19
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert axes.texts[0].get_fontsize() >= 6
