"""parity audit"""

import shlex
from argparse import ArgumentParser, Namespace
from importlib import resources
from pathlib import Path

from parity.cli.options import add_r, add_reports, in_chosen_r
from parity.cli.publish import publish
from parity.errors import InputError
from parity.ground.files import write_atomically
from parity.ground.verdict import AGREED
from parity.views import terminal

PURPOSE = "check a paper's figures against each other and, given its data, against a rerun"


def add_to(command: ArgumentParser) -> None:
    command.add_argument("claims", nargs="?", type=Path, metavar="CLAIMS.toml", help="the figures, as printed")
    command.add_argument("--init", action="store_true", help="write a commented template, by default to claims.toml")
    command.add_argument("--data", type=Path, metavar="FILE", help="use this file, not the one that the claims name")
    command.add_argument("--live", action="store_true", help="rerun in R, installing it if need be")
    command.add_argument("--seeds", type=int, metavar="N", help="for an analysis with no seed (default 100; live, 10)")
    command.add_argument(
        "--script", type=Path, metavar="SCRIPT", help="run this R script, for claims that name its lines"
    )
    command.add_argument("--timeout", type=float, metavar="SECONDS", help="stop the script if it takes longer")
    add_r(command, "rerun in this R, which implies --live")
    add_reports(command)


_SCOPE = "An inconsistent set of figures cannot all be right. That does not say which is wrong, or why."


@in_chosen_r
def run(options: Namespace) -> int:
    from parity.audit import audit
    from parity.views.page import Section

    if options.init:
        return _write_template(options.claims or Path("claims.toml"))
    if not options.claims:
        raise InputError("Name a claims file, or write one with `parity audit --init`.")
    result = audit(
        options.claims,
        options.data,
        live=options.live or bool(options.r),
        seeds=options.seeds,
        script=options.script,
        timeout=options.timeout,
    )
    print("\n".join([result.title, *result.about]), end="\n\n")
    print("\n".join(map(terminal.describe, result.verdicts)))
    print(f"\n{terminal.summary(result.verdicts, 'claim')}", flush=True)
    return publish(result.verdicts, options, result.title, [Section("About this audit", [*result.about, _SCOPE])])


def _write_template(path: Path) -> int:
    if path.exists():
        raise InputError(f"{path} exists already. Name another file: parity audit --init NEW.toml")
    write_atomically(path, resources.files("parity.audit").joinpath("template.toml").read_bytes())
    print(f"Wrote {path}. Put in the paper's figures, and run: {shlex.join(['parity', 'audit', str(path)])}")
    return AGREED
