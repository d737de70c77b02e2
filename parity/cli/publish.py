"""Writes the reports that a command was asked for."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from parity.ground.files import write_atomically
from parity.ground.verdict import Verdict, exit_status
from parity.views import reports

if TYPE_CHECKING:
    from parity.views.page import Section


def publish(verdicts: Sequence[Verdict], options: Namespace, title: str, sections: Sequence["Section"] = ()) -> int:
    """Returns the exit status. On the page, `sections` follow the verdicts."""

    def page() -> bytes:
        from parity.views.html import as_html

        return as_html(verdicts, title, options.as_typed, sections)

    return publish_with_page(verdicts, options, page)


def publish_with_page(verdicts: Sequence[Verdict], options: Namespace, page: Callable[[], bytes]) -> int:
    for path, view in ((options.json, reports.as_json), (options.junit, reports.as_junit)):
        if path:
            write_atomically(path, view(verdicts))
    if options.html:
        write_atomically(options.html, page())
    return exit_status(verdicts)
