"""The text of a port's files."""

import ast
import subprocess
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from parity.trace.port.folder import DATA
from parity.trace.replay import MODULES

OWN_NAMES = ("DATA", "R_DEFECTS", "Path", "pd", "state", "stream", "inf", "nan")

_WIDTH = 88
_SWITCH = """\
# False gives the right figure wherever R is known to give a wrong one.
# True gives R's own, and the test runs this file with True.
R_DEFECTS = False
"""
_TEST = '''\
"""Checks port.py against the results that R gave. It needs no R.

A call that port.py marks as NOT PORTED is not checked.
"""

from pathlib import Path

import pytest
from parity.trace.port.testing import Port

PORT = Port(Path(__file__).parent)

# Each variable of port.py, and the line of R that it stands for.
RESULTS = {results}


def test_runs_to_its_end():
    PORT.assert_runs()


@pytest.mark.parametrize(("variable", "line"), RESULTS.items())
def test_gives_the_result_of_r(variable, line):
    PORT.assert_matches(variable, line)
'''
ABOUT_DATA = """\
This folder holds rows of your data, and R's results for those rows.

The Parquet files are the inputs of the script's calls, which port.py reads. The .npz files and index.json are R's
results, which test_port.py compares with. Share them only with people who may see the data.

The .gitignore here keeps them out of git. If the data may be committed, delete that file.
To write them again, run `parity trace SCRIPT --out DIR` with a new DIR, and copy this folder from there.
"""
GITIGNORE = "# These files hold rows of your data. See README.txt.\n*\n!.gitignore\n!README.txt\n"


def comment(text: str) -> list[str]:
    printable = "".join(each if each.isprintable() else " " for each in text)
    return textwrap.wrap(printable, _WIDTH, initial_indent="# ", subsequent_indent="#   ", break_on_hyphens=False)


def port_source(script: str, paragraphs: Iterable[Sequence[str]]) -> bytes:
    body = "\n\n".join("\n".join(lines) for lines in paragraphs)
    used = {node.id for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)}
    home = {name: module.__name__ for module in reversed(MODULES) for name in module.__all__}

    def imports(module: str, names: Iterable[str]) -> str:
        listed = sorted(used.intersection(names), key=lambda name: (name[0].islower(), name.lower()))
        return f"from {module} import {', '.join(listed)}\n" * bool(listed)

    ours = (imports(each.__name__, (name for name in home if home[name] == each.__name__)) for each in MODULES)
    title = repr(script)[1:-1].replace('"', '\\"')
    return _formatted(
        f'"""The fits, predictions and scores of {title}, in Python.\n\n'
        "The script's data preparation is not translated. Each call reads its inputs, as R had\n"
        f'them, from {DATA}/. Those files hold rows of your data.\n"""\n\n'
        f"{imports('math', ('inf', 'nan'))}from pathlib import Path\n\nimport pandas as pd\n{''.join(ours)}\n"
        f'DATA = Path(__file__).parent / "{DATA}"\n\n{_SWITCH}\n{body}\n'
    )


def source_of_test(calls: dict[str, dict[str, Any]]) -> bytes:
    results = "".join(f"{name!r}: {call['place']!r}," for name, call in calls.items())
    return _formatted(_TEST.format(results=f"{{{results}}}"))


def _formatted(source: str) -> bytes:
    command = [sys.executable, "-P", "-m", "ruff", "format", "--isolated", "--no-cache", "-"]
    return subprocess.run(command, input=source.encode(), capture_output=True, check=True).stdout
