from argparse import SUPPRESS, ArgumentParser
from pathlib import Path

from parity.options.common import add_reports
from parity.options.data import add_class_data, add_survival_data
from parity.options.settings import add_settings

PURPOSE = "run a published comparison of methods on your cohort, in Python or in R"


def add_to(command: ArgumentParser) -> None:
    studies = command.add_subparsers(dest="study", required=True, metavar="STUDY")
    purpose = "a saturated tree, a pruned tree and a forest, under repeated cross-validation (Yosefian et al. 2015)"
    survival = studies.add_parser("survival", help=purpose, description=purpose)
    add_survival_data(survival)
    add_settings(survival, "ntree=500")
    _add_running(survival, "repeats of the cross-validation (default 20)")
    # The defaults have one home, in the Python function.
    add = survival.add_argument_group("the protocol", argument_default=SUPPRESS).add_argument
    add("--folds", type=int, metavar="N", help="folds in each repeat (default 10)")
    add("--prune-on", choices=["train", "test"], help="where the node size is chosen; the paper used test")
    add("--death-in-every-leaf", action="store_true", help="the paper's rule, for all three methods; Python only")
    add("--concordance", metavar="CONVENTION", help="the C-index's convention (default harrell)")
    add("--brier", metavar="CONVENTION", help="the Brier score's convention (default pec)")
    add("--horizon", type=float, metavar="TIME", help="integrate the Brier score only up to this time")

    purpose = "AdaBoost.M1 at four depths against a pruned tree, over random splits (Austin and Lee 2011)"
    boosting = studies.add_parser("boosting", help=purpose, description=purpose)
    add_class_data(boosting)
    add_settings(boosting, "iter=200")
    _add_running(boosting, "random splits (default 1000)")


def _add_running(command: ArgumentParser, repeats: str) -> None:
    add = command.add_argument_group("running", argument_default=SUPPRESS).add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="receives the report and tables; a run resumes from it")
    add("--repeats", type=int, metavar="N", help=repeats)
    add("--seed", type=int, metavar="N", help="decides every split and model (default 1)")
    add("--engine", choices=["python", "r", "both"], help="both compares every figure (default python)")
    add("--jobs", type=int, metavar="N", help="processes on this machine (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, which receives the cohort")
    add_reports(command)
