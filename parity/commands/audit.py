"""parity audit"""

import shlex
from argparse import Namespace
from importlib import resources
from pathlib import Path

from parity.audit import audit
from parity.errors import InputError
from parity.files import write_atomically
from parity.verdict import AGREED
from parity.views import terminal
from parity.views.page import Section
from parity.views.publish import publish

_SCOPE = "An inconsistent set of figures cannot all be right. That does not say which is wrong, or why."


def run(options: Namespace) -> int:
    if options.init:
        return _write_template(options.claims or Path("claims.toml"))
    if not options.claims:
        raise InputError("Name a claims file, or write one with `parity audit --init`.")
    result = audit(options.claims, options.data, live=options.live, seeds=options.seeds)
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
