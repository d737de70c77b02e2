"""parity study"""

from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from parity.cli.options import add_data, add_reports, add_settings
from parity.cli.publish import publish
from parity.errors import InputError
from parity.ground.settings import parse_settings
from parity.ground.verdict import AGREED, NOT_ESTABLISHED
from parity.procedures.usage import CLASS_ROLES, SURVIVAL_ROLES

PURPOSE = "run a published comparison of methods on your cohort, in Python or in R"


def add_to(command: ArgumentParser) -> None:
    studies = command.add_subparsers(dest="study", required=True, metavar="STUDY")
    purpose = "a saturated tree, a pruned tree and a forest, under repeated cross-validation (Yosefian et al. 2015)"
    survival = studies.add_parser("survival", help=purpose, description=purpose)
    add_data(survival, SURVIVAL_ROLES)
    add_settings(survival, "ntree=500")
    _add_running(survival, "repeats of the cross-validation (default 20)")
    # The defaults have one home, in the Python function.
    add = survival.add_argument_group("the protocol", argument_default=SUPPRESS).add_argument
    add("--folds", type=int, metavar="N", help="folds in each repeat (default 10)")
    add("--prune-on", choices=["train", "test"], help="where the node size is chosen; the paper used test")
    add("--death-in-every-leaf", action="store_true", help="the paper's rule, for all three methods; Python only")
    add("--concordance", metavar="CONVENTION", help="the C-index's convention (default harrell)")
    add("--brier", metavar="CONVENTION", help="the Brier score's convention (default pec)")
    add("--also", action="append", metavar="METHOD,...", help="add rpart, cox or both to the methods compared")
    add("--horizon", type=float, metavar="TIME", help="integrate the Brier score only up to this time")

    purpose = "AdaBoost.M1 at four depths against a pruned tree, over random splits (Austin and Lee 2011)"
    boosting = studies.add_parser("boosting", help=purpose, description=purpose)
    add_data(boosting, CLASS_ROLES)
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


_NOT_FOR_THE_STUDY = ("command", "study", "as_typed", "settings", "json", "junit", "html")


def run(options: Namespace) -> int:
    from parity.study import boosting_study, survival_study
    from parity.study.folder import REPORT
    from parity.study.running import describe_agreement
    from parity.study.tables import with_fixed_decimals

    arguments: dict[str, Any] = {name: value for name, value in vars(options).items() if name not in _NOT_FOR_THE_STUDY}
    if (options.json or options.junit or options.html) and arguments.get("engine") != "both":
        raise InputError("--json, --junit and --html hold the verdicts of --engine both. The report goes to --out.")
    function = survival_study if options.study == "survival" else boosting_study
    study = function(**arguments, settings=parse_settings(options.settings), command=options.as_typed)
    main_table = next(iter(study.tables.values()))
    print("\n".join(study.notes), end="\n\n")
    print(with_fixed_decimals(main_table).to_string(index=False), end="\n\n")
    print(f"The report is {options.out / REPORT}, with the tables beside it.")
    if study.verdicts:
        print(f"\n{describe_agreement(study.verdicts)}", flush=True)
        return publish(study.verdicts, options, f"The {options.study} study in Python and in R")
    return NOT_ESTABLISHED if study.n_failed else AGREED
