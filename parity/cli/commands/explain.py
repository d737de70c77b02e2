"""parity explain"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from parity.cli.options import add_data, add_reports
from parity.cli.publish import publish
from parity.errors import InputError
from parity.procedures.usage import SURVIVAL_ROLES

PURPOSE = "Show a C-index or Brier score under every convention, and why two differ."


def add_to(command: ArgumentParser) -> None:
    metrics = command.add_subparsers(dest="metric", required=True, metavar="METRIC")
    concordance = _add_metric(metrics.add_parser("concordance", help="the C-index of a risk score"))
    concordance.add_argument("--risk", required=True, metavar="COLUMN", help="the score: high means an early event")

    brier = _add_metric(metrics.add_parser("brier", help="the Brier score of predicted survival"))
    predictions = brier.add_mutually_exclusive_group(required=True)
    for flag, purpose in (
        ("--survival", "the chances of survival, one column for each time; * is a wildcard, as in 'S_*'"),
        ("--risk", "or else the chances of an event by each time"),
    ):
        predictions.add_argument(flag, action="append", metavar="COLUMN,...", help=purpose)
    brier.add_argument("--times", metavar="TIME,...", help="the columns' times (default: the number in each name)")
    brier.add_argument("--start", type=float, metavar="TIME", help="integrate from this time")
    brier.add_argument("--at", type=float, metavar="TIME", help="the score at this one time, not its integral")


def _add_metric(command: ArgumentParser) -> ArgumentParser:
    add_data(command, SURVIVAL_ROLES)
    command.add_argument("--value", metavar="FIGURE", help="name the conventions that give this, to its printed digits")
    command.add_argument(
        "--between", nargs=2, default=(), metavar=("A", "B"), help="split the gap between two conventions into steps"
    )
    command.add_argument("--train", type=Path, metavar="FILE", help="the training rows, for censoring weights")
    command.add_argument("--horizon", "--tau", type=float, metavar="TIME", help="score only up to this time")
    add_reports(command)
    return command


def run(options: Namespace) -> int:
    from parity.explain import explain_brier, explain_concordance
    from parity.explain.inputs import read_curves, read_risks
    from parity.explain.page import sections

    question = {"value": options.value, "between": options.between}
    try:
        if options.metric == "concordance":
            inputs, statement = read_risks(options)
            explanation = explain_concordance(**inputs, **question)
        else:
            inputs, statement = read_curves(options)
            explanation = explain_brier(**inputs, **question)
    except ValueError as error:
        raise InputError(str(error)) from error
    print(*statement, "", explanation, sep="\n", flush=True)
    verdict = replace(explanation, notes=(*explanation.notes, *statement))
    return publish([verdict], options, f"The {explanation.case} under every convention", sections(explanation))
