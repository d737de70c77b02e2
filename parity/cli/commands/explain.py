"""parity explain"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from parity.cli.options import add_data, add_reports
from parity.cli.publish import publish
from parity.errors import InputError
from parity.procedures.usage import SURVIVAL_ROLES

PURPOSE = "Show a C-index, Brier score, AUC, curve or test under every convention, and why two differ."

_RISK = "the score: high means an early event"
_SURVIVAL = "the chances of survival, one column for each time; * is a wildcard, as in 'S_*'"
_TIMES = "the columns' times (default: the number in each name)"
_STRATA = "compare only rows that agree in these columns"


def add_to(command: ArgumentParser) -> None:
    metrics = command.add_subparsers(dest="metric", required=True, metavar="METRIC")
    concordance = _add_metric(metrics.add_parser("concordance", help="the C-index of a risk score or of curves"))
    predictions = concordance.add_mutually_exclusive_group(required=True)
    predictions.add_argument("--risk", metavar="COLUMN", help=_RISK)
    predictions.add_argument("--survival", action="append", metavar="COLUMN,...", help=f"or else {_SURVIVAL}")
    concordance.add_argument("--times", metavar="TIME,...", help=_TIMES)
    concordance.add_argument("--at", type=float, metavar="TIME", help="rank the curves by their value at this time")
    concordance.add_argument("--strata", action="append", metavar="COLUMN,...", help=_STRATA)
    concordance.add_argument("--weights", metavar="COLUMN", help="the case weights")

    brier = _add_metric(metrics.add_parser("brier", help="the Brier score of predicted survival"))
    predictions = brier.add_mutually_exclusive_group(required=True)
    for flag, purpose in (("--survival", _SURVIVAL), ("--risk", "or else the chances of an event by each time")):
        predictions.add_argument(flag, action="append", metavar="COLUMN,...", help=purpose)
    brier.add_argument("--times", metavar="TIME,...", help=_TIMES)
    brier.add_argument("--start", type=float, metavar="TIME", help="integrate from this time")
    brier.add_argument("--at", type=float, metavar="TIME", help="the score at this one time, not its integral")

    auc = _add_metric(metrics.add_parser("auc", help="the time-dependent AUC of a risk score"))
    auc.add_argument("--risk", required=True, metavar="COLUMN", help=_RISK)
    auc.add_argument("--at", required=True, metavar="TIME,...", help="the time; with several, the mean over them")

    for each in (concordance, brier, auc):
        each.add_argument("--train", type=Path, metavar="FILE", help="the training rows, for censoring weights")
    for each in (concordance, brier):
        each.add_argument("--horizon", "--tau", type=float, metavar="TIME", help="score only up to this time")

    logrank = _add_metric(metrics.add_parser("logrank", help="the log-rank statistic, or its p-value"))
    logrank.add_argument("--group", required=True, metavar="COLUMN", help="the groups to test")
    logrank.add_argument("--strata", action="append", metavar="COLUMN,...", help=_STRATA)

    curve = _add_metric(metrics.add_parser("survival-curve", help="the Kaplan-Meier estimate at one time"))
    curve.add_argument("--at", required=True, type=float, metavar="TIME", help="the time at which to read the curve")


def _add_metric(command: ArgumentParser) -> ArgumentParser:
    add_data(command, SURVIVAL_ROLES)
    command.add_argument("--value", metavar="FIGURE", help="find the readings that give this, to its printed digits")
    command.add_argument(
        "--between", nargs=2, default=(), metavar=("A", "B"), help="split the gap between two conventions into steps"
    )
    add_reports(command)
    return command


def run(options: Namespace) -> int:
    from parity import explain
    from parity.explain import inputs
    from parity.explain.page import sections

    by_metric: dict[str, tuple[Callable[[Namespace], Any], Callable[..., explain.Explanation]]] = {
        "concordance": (inputs.read_risks, explain.explain_concordance),
        "brier": (inputs.read_curves, explain.explain_brier),
        "auc": (inputs.read_auc, explain.explain_auc),
        "logrank": (inputs.read_groups, explain.explain_logrank),
        "survival-curve": (inputs.read_outcomes, explain.explain_kaplan_meier),
    }
    read, ask = by_metric[options.metric]
    try:
        arguments, statement = read(options)
        explanation = ask(**arguments, value=options.value, between=options.between)
    except ValueError as error:
        raise InputError(str(error)) from error
    print(*statement, "", explanation, sep="\n", flush=True)
    verdict = replace(explanation, notes=(*explanation.notes, *statement))
    return publish([verdict], options, f"The {explanation.case} under every convention", sections(explanation))
