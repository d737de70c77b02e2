"""Runs a script in Rscript with the watcher loaded, and hands over its records as they appear.

It loads no model, so that R can start while Python is still importing those.
"""

import contextlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from parity.errors import InputError, NoAnswerError
from parity.procedures.usage import folders
from parity.trace import documents
from rbridge import PinnedEnvironment, RBridgeError
from rbridge.environment import Environment
from rbridge.process import kill_group

_HERE = Path(__file__).parent
_PROCEDURES = _HERE.parent / "procedures"
_MOST_BYTES = 20_000_000
_PAUSE = 0.02
# R starts with room for the watcher's copies, which would otherwise have it collect garbage nearly twice as long.
_HEAP = {"R_VSIZE": "192M", "R_NSIZE": "2M"}


@dataclass
class Run:
    """A running script. `folder` receives its records.

    For a document, `not_judged` is what is left out if R cannot knit it, and `how` says in the end how it was run.
    """

    script: Path
    folder: Path
    process: "subprocess.Popen[bytes]"
    timeout: float | None
    not_judged: tuple[str, ...]
    timed_out: bool = False
    how: str = ""

    def records(self) -> Iterator[Path]:
        """In the order written. The caller removes or moves each."""
        deadline = time.monotonic() + (self.timeout or float("inf"))
        while True:
            has_ended = self.process.poll() is not None
            # A listing can miss a file that is older than one it holds, so only a second listing is trusted.
            latest = max(self.folder.glob("*.call"), default=None)
            for path in sorted(each for each in self.folder.glob("*.call") if latest and each <= latest):
                self._stop_if_past(deadline)
                yield path
            if has_ended:
                return
            self._stop_if_past(deadline)
            time.sleep(0 if latest else _PAUSE)

    def _stop_if_past(self, deadline: float) -> None:
        if time.monotonic() > deadline and self.process.poll() is None:
            self.timed_out = True
            kill_group(self.process)
            self.process.wait()

    @property
    def last_line(self) -> int:
        """The start of the top-level expression that it reached."""
        with contextlib.suppress(OSError, ValueError):
            return int((self.folder / "line").read_text())
        return 1


def source_of(script: Path) -> str:
    try:
        if script.stat().st_size > _MOST_BYTES:
            raise InputError(f"{script} has over {_MOST_BYTES:,} bytes. Name an R script, and keep its data in a file.")
        return script.read_text("utf-8-sig", "surrogateescape")
    except OSError as error:
        raise InputError(f"Cannot read {script}: {error.strerror}. Name an .R, .Rmd or .qmd file.") from None


@contextlib.contextmanager
def running(script: Path, environment: Environment, timeout: float | None, wants_names: bool = True) -> Iterator[Run]:
    """What the script prints goes where it would without us. Only a port `wants_names`, those of its variables."""
    text = source_of(script)
    if script.suffix.lower() not in (".r", "", *documents.SUFFIXES):
        raise InputError(f"{script} is not an R script. Name an .R, .Rmd or .qmd file.")
    try:
        environment.prepare_for_scripts()
    except RBridgeError as error:
        raise NoAnswerError(str(error)) from None
    with tempfile.TemporaryDirectory(prefix="parity-trace-", ignore_cleanup_errors=True) as scratch:
        folder, code, not_judged = Path(scratch), script.absolute(), tuple[str, ...]()
        document = code if script.suffix.lower() in documents.SUFFIXES else None
        if document:
            code, (chunks, not_judged) = folder / "document.R", documents.script_for(text)
            code.write_text(chunks, "utf-8", "surrogateescape")
        _write_settings(folder, code, document, wants_names)
        # A name that starts with a dash would be taken for an option.
        argument = f"./{code.name}" if code.parent == script.absolute().parent else str(code)
        process = subprocess.Popen(
            [environment.rscript, argument if code.name.startswith("-") else argument.removeprefix("./")],
            cwd=script.absolute().parent,
            env=_variables(environment, folder),
            stdin=subprocess.DEVNULL,
            start_new_session=True,  # so that its workers end with it
        )
        try:
            yield Run(script, folder, process, timeout, not_judged)
        finally:
            kill_group(process)
            process.wait()


def _write_settings(folder: Path, code: Path, document: Path | None, wants_names: bool) -> None:
    def in_r(*paths: Path) -> str:
        return f"c({', '.join(json.dumps(str(path), ensure_ascii=False) for path in paths)})"

    own = (Path(each.__path__[0]) for each in folders())
    calls = [in_r(each / f"{each.name}.R", each / "calls.R") for each in own if (each / "calls.R").exists()]
    watcher = (_HERE / name for name in ("lines.R", "names.R", "documents.R", "watch.R"))
    shared = in_r(_PROCEDURES / "base.R", _PROCEDURES / "calls.R", *watcher)
    settings = (
        f"list(folder = {in_r(folder)}, script = {in_r(code)}, document = {in_r(document) if document else 'NULL'}, "
        f"shared = {shared}, calls = list({', '.join(calls)}), wants_names = {str(wants_names).upper()})"
    )
    (folder / "settings.R").write_text(settings, "utf-8", "surrogateescape")


def _variables(environment: Environment, folder: Path) -> dict[str, str]:
    variables = {name: value for name, value in environment.script_variables().items() if "PARITY_TRACE" not in name}
    if "R_PROFILE" in variables:
        variables["PARITY_TRACE_PROFILE"] = variables["R_PROFILE"]
    if isinstance(environment, PinnedEnvironment):  # what a script installs must not change the pinned packages
        (folder / "library").mkdir()
        variables["R_LIBS_USER"] = str(folder / "library")
    return _HEAP | variables | {"PARITY_TRACE": os.fspath(folder), "R_PROFILE": str(_HERE / "profile.R")}
