"""parity trace"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from parity.cli.options import add_r, add_reports
from parity.cli.publish import publish_with_page
from parity.errors import InputError
from parity.views import terminal

PURPOSE = "run a whole R script, and check each of its fits, predictions and scores in Python"


def add_to(command: ArgumentParser) -> None:
    add = command.add_argument
    add("script", type=Path, metavar="SCRIPT", help="an .R, .Rmd or .qmd file, which is run in its own folder")
    add("--out", type=Path, metavar="DIR", help="write port.py, its test and its data, which hold your rows, here")
    add("--overwrite", action="store_true", help="let --out replace a port that is already there")
    add("--against", type=Path, metavar="PORT.py", help="run this Python script too, and compare its calls with R's")
    add_r(command, "run it in this R")
    add("--packages", default="", metavar="NAME,...", help="add these R packages to the pinned R, from conda-forge")
    add("--timeout", type=float, metavar="SECONDS", help="limit each script, and the judge (default: none)")
    add_reports(command)


def run(options: Namespace) -> int:
    from dataclasses import replace

    from parity.ground.timeout import checked_timeout
    from parity.judging.environments import chosen_environment
    from parity.trace.port.folder import check_destination
    from parity.trace.script import running
    from pyimpl.housekeeping import import_quickly
    from rbridge import PinnedEnvironment

    check_destination(options.out, options.overwrite)
    if options.against and not (options.against.is_file() and options.against.suffix.lower() == ".py"):
        raise InputError(f"{options.against} is not a Python script. Give --against the path of a .py file.")
    environment = chosen_environment(options.r)
    if packages := [name.strip().lower() for name in options.packages.split(",") if name.strip()]:
        if not isinstance(environment, PinnedEnvironment):
            raise InputError("--packages adds to the pinned R. In your own, use install.packages.")
        environment = replace(environment, extras=tuple(f"r-{name.removeprefix('r-')}" for name in packages))
    with running(
        options.script, environment, checked_timeout(options.timeout), wants_names=bool(options.out)
    ) as script:
        import_quickly("parity.trace.tracing")  # this loads the models, while R is already at work
        from parity.trace.page import as_page
        from parity.trace.port.writer import PortWriter
        from parity.trace.tracing import judge_run

        port = PortWriter(script) if options.out else None
        listeners = [port] if port else []
        if options.against:
            from parity.trace.against.judging import judge_against

            verdicts = judge_against(script, options.against, listeners)
        else:
            verdicts = judge_run(script, listeners)
        print("", *map(terminal.describe, verdicts), "", terminal.summary(verdicts, "verdict"), sep="\n", flush=True)
        if script.how:
            print(script.how, flush=True)
        if port:
            print("", *port.write(options.out, options.overwrite), sep="\n", flush=True)
    return publish_with_page(verdicts, options, lambda: as_page(options.script, verdicts, options.as_typed, script.how))
