"""The command line. Commands are imported only once chosen, which keeps --help quick."""

import argparse
import importlib
import os
import pkgutil
import shlex
import sys
from collections.abc import Sequence

from parity import commands
from parity.errors import InputError, NoAnswerError
from parity.verdict import BAD_INPUT, NOT_ESTABLISHED

_INTERRUPTED = 130
_EXIT_STATUSES = "Exit status: 0 all agreed, 1 something differs, 2 bad input, 3 could not be established."


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="parity", description="Prove that Python gives R's models and figures.", epilog=_EXIT_STATUSES
    )
    choices = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in (module.name for module in pkgutil.iter_modules(commands.__path__)):
        options = importlib.import_module(f"parity.options.{name}")
        purpose = options.PURPOSE
        options.add_to(choices.add_parser(name, help=purpose, description=purpose, epilog=_EXIT_STATUSES))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    options = _parser().parse_args(argv, argparse.Namespace(as_typed=shlex.join(["parity", *argv])))
    try:
        return int(importlib.import_module(f"parity.commands.{options.command}").run(options))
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
