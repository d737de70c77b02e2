"""parity study survival|boosting"""

from argparse import Namespace
from typing import Any

from parity.errors import InputError
from parity.options.settings import parse_settings
from parity.study import boosting, boosting_study, survival, survival_study
from parity.study.folder import REPORT
from parity.study.running import describe_agreement
from parity.verdict import AGREED, NOT_ESTABLISHED
from parity.views.publish import publish

_NOT_FOR_THE_STUDY = ("command", "study", "as_typed", "settings", "json", "junit", "html")


def run(options: Namespace) -> int:
    arguments: dict[str, Any] = {name: value for name, value in vars(options).items() if name not in _NOT_FOR_THE_STUDY}
    if (options.json or options.junit or options.html) and arguments.get("engine") != "both":
        raise InputError("--json, --junit and --html hold the verdicts of --engine both. The report goes to --out.")
    function, settable = (
        (survival_study, survival.SETTABLE) if options.study == "survival" else (boosting_study, boosting.SETTABLE)
    )
    study = function(**arguments, settings=parse_settings(options.settings, settable), command=options.as_typed)
    main_table = next(iter(study.tables.values()))
    print("\n".join(study.notes), end="\n\n")
    print(main_table.to_string(index=False, float_format="{:.3f}".format, na_rep="undefined"), end="\n\n")
    print(f"The report is {options.out / REPORT}, with the tables beside it.")
    if study.verdicts:
        print(f"\n{describe_agreement(study.verdicts)}", flush=True)
        return publish(study.verdicts, options, f"The {options.study} study in Python and in R")
    return NOT_ESTABLISHED if study.n_failed else AGREED
