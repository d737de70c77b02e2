"""The judge goes red when it should, and names the place."""

from dataclasses import replace

import numpy as np
import pytest

from parity.ground.files import ANSWERS_FOLDER
from parity.ground.verdict import Status, Verdict, exit_status
from parity.judging.engines import RecordedR
from parity.judging.exact import judge_outputs, judge_pyimpl
from parity.procedures import catalog


def recorded(name):
    (case,) = catalog.select(name)
    return case, RecordedR(ANSWERS_FOLDER).answer(case)


def judge_changed(change, name="forest/veteran/own-seed"):
    case, answer = recorded(name)
    outputs = {key: values.copy() for key, values in answer.outputs.items()}
    change(outputs)
    return judge_outputs(case, answer, "port", outputs)


def test_rs_own_answer_is_identical():
    assert judge_changed(lambda outputs: None).status == Status.IDENTICAL


def test_a_wrong_split_is_reported_before_its_consequences():
    def change(outputs):
        outputs["nodes"]["cut"][np.flatnonzero(outputs["nodes"]["variable"] == "karno")[0]] += 0.5
        outputs["mortality"] += 1

    divergence = judge_changed(change).divergence
    assert (divergence.output, divergence.n_differing) == ("nodes", 1)
    assert divergence.where.startswith("tree 1, node ")
    assert divergence.other == divergence.r.replace(",", ".5,")


def test_the_path_to_a_node():
    case, answer = recorded("forest/veteran/own-seed")
    nodes = np.zeros(
        11, [("tree", int), ("variable", "U5"), ("cut", float), ("levels", "U1"), ("size", int), ("leaf", int)]
    )
    nodes["tree"], nodes["leaf"] = 1, [0, 1, 0, 0, 0, 2, 5, 0, 4, 6, 3]
    nodes["variable"][nodes["leaf"] == 0] = "karno"
    other = nodes.copy()
    other["size"][7] = 1
    verdict = judge_outputs(case, replace(answer, outputs={"nodes": nodes}), "port", {"nodes": other})
    assert verdict.divergence.where == "tree 1, node 8 (root.right.left.right)"


def test_a_wrong_number_is_named_by_row_and_time_with_the_worst_gap():
    def change(outputs):
        outputs["survival"][1, 2] *= 1 + 2e-12
        outputs["survival"][4, 0] *= 0.5

    divergence = judge_changed(change).divergence
    assert (divergence.output, divergence.where, divergence.n_differing) == ("survival", "row 28, time 3", 2)
    assert divergence.other == divergence.r * (1 + 2e-12)
    assert divergence.worst.startswith("row 109, time 1: ")


@pytest.mark.parametrize(("factor", "status"), [(1 + 5e-13, Status.WITHIN_TOLERANCE), (1 + 2e-12, Status.DIFFERS)])
@pytest.mark.parametrize("output", ["mortality", "leaf_chf", "oob_error"])
def test_the_tolerance_is_one_part_in_a_trillion(output, factor, status):
    assert judge_changed(lambda outputs: outputs.update({output: outputs[output] * factor})).status == status


def test_structure_has_no_tolerance():
    def change(outputs):
        outputs["nodes"]["cut"][0] = np.nextafter(outputs["nodes"]["cut"][0], np.inf)

    assert judge_changed(change).status == Status.DIFFERS


@pytest.mark.parametrize(
    ("change", "where", "other"),
    [
        (lambda outputs: outputs["mortality"].put(3, np.nan), "row 4", "NA"),
        (lambda outputs: outputs.pop("mortality"), "shape", "nothing"),
        (lambda outputs: outputs.update(mortality=outputs["mortality"][:-1]), "shape", "136 values"),
        (lambda outputs: outputs.update(mortality=outputs["mortality"][:, None]), "shape", "137 x 1 values"),
    ],
)
def test_missing_values_and_outputs_differ(change, where, other):
    divergence = judge_changed(change).divergence
    assert (divergence.output, divergence.where, divergence.other) == ("mortality", where, other)


def test_an_answer_with_nothing_in_it_is_no_pass():
    case, answer = recorded("forest/veteran/own-seed")
    assert judge_pyimpl(case, replace(answer, outputs={})).status == Status.NOT_RUN


@pytest.mark.parametrize(
    ("arguments", "output"),
    [({"nodesize": 14}, "nodes"), ({"seed": -2}, "inbag"), ({"ntime": 96}, "times"), ({"use_uno": False}, "oob_error")],
)
def test_another_forest_differs_at_the_first_thing_it_changes(arguments, output):
    case, answer = recorded("forest/veteran/own-seed")
    assert judge_pyimpl(replace(case, arguments=case.arguments | arguments), answer).divergence.output == output


def test_a_refusal_by_pyimpl_differs():
    case, answer = recorded("forest/veteran/own-seed")
    verdict = judge_pyimpl(replace(case, arguments={"nodesize": 0}), answer)
    assert verdict.status == Status.DIFFERS
    assert "nodesize" in verdict.reason


def test_both_figures_are_given_where_r_is_wrong():
    (correction,) = judge_pyimpl(*recorded("forest/veteran/own-seed")).corrections
    assert (correction.output, round(correction.r, 4), round(correction.other, 4)) == ("oob_error", 0.3047, 0.3061)
    assert judge_pyimpl(*recorded("forest/WHAS500/small-samples")).corrections == ()


@pytest.mark.parametrize(
    ("statuses", "expected"),
    [
        ([Status.IDENTICAL, Status.WITHIN_TOLERANCE], 0),
        ([Status.NOT_RUN, Status.DIFFERS], 1),
        ([Status.IDENTICAL, Status.NOT_RUN], 3),
        ([Status.INCONCLUSIVE], 3),
        ([], 3),
    ],
)
def test_exit_status(statuses, expected):
    assert exit_status(Verdict("case", status) for status in statuses) == expected
