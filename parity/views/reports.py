"""Verdicts as files for other programs."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from xml.etree import ElementTree

from parity.verdict import Status, Verdict, exit_status
from parity.views.terminal import details

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def as_json(verdicts: Sequence[Verdict]) -> bytes:
    counts = Counter(verdict.status for verdict in verdicts)
    report = {
        "exit_status": exit_status(verdicts),
        "counts": {status: counts[status] for status in Status},
        "verdicts": [asdict(verdict) for verdict in verdicts],
    }
    return (json.dumps(report, indent=1, allow_nan=False) + "\n").encode()


def as_junit(verdicts: Sequence[Verdict]) -> bytes:
    """A case that was not run is an error, since CI servers count a skip as a pass."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="parity", tests=str(len(verdicts)))
    for verdict in verdicts:
        group = verdict.case.partition("/")[0]
        test = ElementTree.SubElement(
            suite, "testcase", classname=group, name=verdict.case, time=f"{verdict.seconds:.3f}"
        )
        if verdict.status.agrees:
            note = ElementTree.SubElement(test, "system-out")
        else:
            tag = "failure" if verdict.status == Status.DIFFERS else "error"
            note = ElementTree.SubElement(test, tag, message=verdict.status.value)
        note.text = _NOT_IN_XML.sub("", "\n".join([verdict.status, *details(verdict)]))
    for count, tag in (("failures", "failure"), ("errors", "error")):
        suite.set(count, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
