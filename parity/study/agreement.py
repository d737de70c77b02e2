"""Sets a study's replicates in Python against the same in R."""

from dataclasses import replace

from parity.ground.case import Outputs
from parity.ground.verdict import Evidence, Status, Verdict
from parity.judging.divergence import compare, find_divergence
from parity.study.protocol import FAILURE, Protocol, Replicates, run_replicate


def judge_replicates(protocol: Protocol, python: Replicates, r: Replicates, evidence: Evidence) -> list[Verdict]:
    return [
        replace(_judge(protocol, index, python[index], r[index]), case=f"replicate {index + 1}", evidence=evidence)
        for index in range(protocol.n_replicates)
    ]


def _judge(protocol: Protocol, index: int, python: Outputs, r: Outputs) -> Verdict:
    if FAILURE in r:
        return Verdict("", Status.NOT_RUN, reason=str(r[FAILURE]))
    if FAILURE in python:
        return Verdict("", Status.DIFFERS, reason=f"pyimpl refused: {python[FAILURE]}")
    status, divergence = compare(protocol.outputs(), r, python)
    if status.agrees:
        return Verdict("", status)
    status, divergence = compare(protocol.outputs(), r, run_replicate(protocol, "python with R's defects", index)[1])
    if not status.agrees:
        return Verdict("", status, divergence=divergence)
    changes = (find_divergence(output, r, python) for output in protocol.outputs() if output.name in r)
    return Verdict("", status, corrections=tuple(filter(None, changes)))
