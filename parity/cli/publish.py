"""Writes the reports that a command was asked for."""

from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from parity.ground.files import write_atomically
from parity.ground.verdict import Verdict, exit_status
from parity.views import reports

if TYPE_CHECKING:
    from parity.views.page import Section


def publish(verdicts: Sequence[Verdict], options: Namespace, title: str, sections: Sequence["Section"] = ()) -> int:
    """Returns the exit status. On the page, `sections` follow the verdicts."""
    for path, view in ((options.json, reports.as_json), (options.junit, reports.as_junit)):
        if path:
            write_atomically(path, view(verdicts))
    if options.html:
        from parity.views.html import as_html

        write_atomically(options.html, as_html(verdicts, title, options.as_typed, sections))
    return exit_status(verdicts)
