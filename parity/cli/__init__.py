"""The command line."""

import argparse
import atexit
import gc
import importlib
import io
import os
import pkgutil
import shlex
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path

from parity.cli import commands
from parity.errors import InputError, NoAnswerError
from parity.ground.files import is_device
from parity.ground.verdict import BAD_INPUT, NOT_ESTABLISHED

_INTERRUPTED = 130
_REPORTS = ("json", "junit", "html")
_EXIT_STATUSES = "Exit status: 0 all agreed, 1 something differs, 2 bad input, 3 could not be established."


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="parity", description="Prove that Python gives R's models and figures.", epilog=_EXIT_STATUSES
    )
    choices = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in (module.name for module in pkgutil.iter_modules(commands.__path__)):
        command = importlib.import_module(f"{commands.__name__}.{name}")
        purpose = command.PURPOSE
        command.add_to(choices.add_parser(name, help=purpose, description=purpose, epilog=_EXIT_STATUSES))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a label such as ≥65 need not exist in the console's encoding
            stream.reconfigure(errors="backslashreplace")
    atexit.register(gc.freeze)  # Python would spend a third of a second collecting the libraries' objects
    options = _parser().parse_args(argv, argparse.Namespace(as_typed=shlex.join(["parity", *argv])))
    try:
        _remove_earlier_reports(options)
        return int(importlib.import_module(f"{commands.__name__}.{options.command}").run(options))
    except InputError as error:
        print(f"parity: {error}", file=sys.stderr)
        return BAD_INPUT
    except NoAnswerError as error:
        print(f"parity: {error}", file=sys.stderr)
        return NOT_ESTABLISHED
    except KeyboardInterrupt:
        print("\nparity: interrupted. No file was left half written, and R has been stopped.", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:  # as in `parity check | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return NOT_ESTABLISHED
    except MemoryError:
        print("parity: there is not enough memory for this. Use fewer rows, columns or trees.", file=sys.stderr)
        return NOT_ESTABLISHED
    except (Exception, SystemExit) as error:  # left to Python, the status would be 1, which means "differs"
        if os.environ.get("PARITY_TRACEBACK"):
            traceback.print_exc()
        place = traceback.extract_tb(error.__traceback__)[-1]
        print(
            f"parity: internal error, so nothing was established. {type(error).__name__}: {error} "
            f"({Path(place.filename).name}, line {place.lineno}). Please report it; PARITY_TRACEBACK=1 shows more.",
            file=sys.stderr,
        )
        return NOT_ESTABLISHED


def _remove_earlier_reports(options: argparse.Namespace) -> None:
    """However this run ends, an earlier run's report must not be read as its own."""
    given = vars(options)
    reports = {name: path for name in _REPORTS if (path := given.get(name)) and path.is_file() and not is_device(path)}
    inputs = [value for name, value in given.items() if isinstance(value, Path) and name not in _REPORTS]
    inputs.append(Path(str(given.get("candidate")).rpartition(":")[0]))
    for name, path in reports.items():
        if any(each.exists() and path.samefile(each) for each in inputs):
            raise InputError(f"--{name} {path} would replace an input of this command. Name another file.")
    for path in reports.values():
        try:
            path.resolve().unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"Cannot replace {path}: {error.strerror}. Name a file that you can write to.") from None
