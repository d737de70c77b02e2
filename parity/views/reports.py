"""Verdicts as files for other programs."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from xml.etree import ElementTree

from parity.ground.verdict import Verdict, exit_status, tally
from parity.views.terminal import details

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def as_json(verdicts: Sequence[Verdict]) -> bytes:
    records = [asdict(replace(verdict, sides=None)) for verdict in verdicts]
    report = {
        "exit_status": exit_status(verdicts),
        "counts": tally(verdicts),
        "verdicts": [{name: value for name, value in record.items() if name != "sides"} for record in records],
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
            tag = "failure" if verdict.status.differs else "error"
            note = ElementTree.SubElement(test, tag, message=verdict.status.value)
        note.text = _NOT_IN_XML.sub("", "\n".join([verdict.status, *details(verdict)]))
    for count, tag in (("failures", "failure"), ("errors", "error")):
        suite.set(count, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
