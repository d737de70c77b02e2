"""Uses the installed wheel as a user would: outside the checkout, with the install folder read-only.

`tox -e wheel` runs it.
"""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
COMMANDS = (
    "parity check forest/veteran/",
    "parity check forest/veteran/default --live",
    "parity audit --init",
    "parity audit claims.toml --html audit.html",
    "parity audit audits/carseats-c.toml --live",
    "pytest golden-tests",
    "pytest golden-tests --parity-live",
)


def contents(folders):
    return sorted(path for folder in folders for path in (folder, *folder.rglob("*")))


def files_in(folder):
    return {
        path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts
    }


def main():
    packages = [Path(importlib.util.find_spec(name).origin).parent for name in ("parity", "pyimpl", "rbridge")]
    assert all(folder.is_relative_to(sys.prefix) for folder in packages), f"{packages} are not installed copies"
    shipped = {folder.name: folder for folder in packages} | {"fixtures": packages[0] / "_fixtures"}
    for name, folder in shipped.items():
        assert not (left_out := files_in(ROOT / name) - files_in(folder)), f"the wheel lacks {left_out}"
    installed = {path: path.stat().st_mode for path in contents(packages)}
    # root may write anywhere, unless it gives that right up.
    bound = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    try:
        for path, mode in installed.items():
            path.chmod(mode & ~0o222)
        with tempfile.TemporaryDirectory() as elsewhere:
            shutil.copytree(EXAMPLES, elsewhere, dirs_exist_ok=True)
            for command in COMMANDS:
                print(f"$ {command}", flush=True)
                program, *arguments = command.split()
                argv = [*bound, Path(sys.executable).with_name(program), *arguments]
                run = subprocess.run(argv, cwd=elsewhere, stdout=subprocess.PIPE, text=True)
                print(*run.stdout.splitlines()[0 if run.returncode else -2 :], sep="\n", flush=True)
                run.check_returncode()
        assert contents(packages) == list(installed), "something was written into the install folder"
    finally:
        for path, mode in installed.items():
            path.chmod(mode)


if __name__ == "__main__":
    main()
