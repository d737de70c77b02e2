from argparse import ArgumentParser

from parity.options.common import add_reports, add_timeout
from parity.options.data import add_class_data, add_survival_data
from parity.options.margins import add_judge
from parity.options.settings import add_settings

PURPOSE = "run a procedure on your data in R, and in pyimpl or your own code"

# Each procedure's R side, an example of --set, and what it needs besides the outcome.
PROCEDURES: dict[str, tuple[str, str, tuple[str, ...]]] = {
    "forest": ("rfsrc", "ntree=100", ()),
    "survival-tree": ("one rfsrc tree on all rows", "nodesize=5", ()),
    "adaboost": ("ada", "bag.frac=0.7", ()),
    "tree": ("tree", "prune=misclass", ()),
    "concordance": ("concordance, get.cindex or pec::cindex", "convention=uno", ("risk",)),
    "brier": ("pec or get.brier.survival", "convention=pec-cox", ("survival", "times")),
    "forest-brier": ("pec or get.brier.survival on a forest", "convention=randomForestSRC", ()),
    "survival-curve": ("survfit", "", ()),
    "logrank": ("survdiff", "", ("group",)),
    "classification-table": ("table and binom.test", "confidence=0.9", ("predicted",)),
}
CLASSIFYING = ("adaboost", "tree", "classification-table")
MODELLING = ("forest", "survival-tree", "adaboost", "tree")
_INPUTS = {
    "risk": ("COLUMN", "the risk score; high means an early event"),
    "survival": ("COLUMN,...", "predicted survival, one column for each time; * is a wildcard"),
    "times": ("TIME,...", "the columns' times (default: the number in each name)"),
    "group": ("COLUMN", "the groups to test"),
    "predicted": ("COLUMN", "the predicted class"),
}


def add_to(command: ArgumentParser) -> None:
    choices = command.add_subparsers(dest="procedure", required=True, metavar="PROCEDURE")
    for name, (in_r, example, inputs) in PROCEDURES.items():
        procedure = choices.add_parser(name, help=f"against {in_r}", description=f"Compare with {in_r} on your data.")
        (add_class_data if name in CLASSIFYING else add_survival_data)(procedure)
        for flag in inputs:
            procedure.add_argument(
                f"--{flag}", required=flag != "times", metavar=_INPUTS[flag][0], help=_INPUTS[flag][1]
            )
        if example:
            add_settings(procedure, example)
            purpose = "as --set, for R alone; the candidate keeps its own setting"
            procedure.add_argument("--set-r", action="append", default=[], metavar="NAME=VALUE", help=purpose)
        procedure.add_argument("--seed", type=int, default=1, metavar="N", help="as in set.seed (%(default)s)")
        procedure.add_argument(
            "--candidate", metavar="MODULE:NAME", help="your estimator or function, in place of pyimpl"
        )
        if name in MODELLING:
            add_judge(procedure)
        add_timeout(procedure, None)
        add_reports(procedure)
