"""Traces the examples in the help pages of the reference packages: python benchmarks/help_pages.py [PACKAGE ...]

The examples are taken from the installed packages on each run. Those that R's own checks leave out are run too,
but each example is stopped after 20 seconds.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from rbridge import default_environment

PACKAGES = ("ada", "tree", "rpart", "pec", "randomForestSRC")
SECONDS = 20
EXTRACT = """
package <- commandArgs(TRUE)[1]
pages <- tools::Rd_db(package)
for (name in names(pages)) {
  file <- sub("Rd$", "R", basename(name))
  tools::Rd2ex(pages[[name]], file)
  if (file.exists(file)) writeLines(c(sprintf("library(%s); set.seed(1)", package), readLines(file)), file)
}
"""


def verdicts_of(script):
    report = script.with_suffix(".json")
    command = [sys.executable, "-m", "parity", "trace", script, "--json", report, "--timeout", str(SECONDS)]
    subprocess.run(command, capture_output=True, check=False)
    return json.loads(report.read_text())["verdicts"]


def main(packages):
    environment, reasons, stops, n_differing = default_environment(), Counter(), [], 0
    environment.prepare()
    print("| Package | Examples with calls | Calls | Agree | Not covered | Differ |\n" + "|---" * 6 + "|")
    for package in packages:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "extract").write_text(EXTRACT)
            subprocess.run([environment.rscript, "extract", package], cwd=folder, check=True)
            found = {script.name: verdicts_of(script) for script in sorted(Path(folder).glob("*.R"))}
        calls = [each for own in found.values() for each in own if each["function"]]
        counts = Counter(each["status"] for each in calls)
        n_agree, n_examples = counts["identical"] + counts["within tolerance"], len({each["file"] for each in calls})
        share = f"{n_agree} ({n_agree / max(len(calls), 1):.0%})"
        print(f"| {package} | {n_examples} | {len(calls)} | {share} | {counts['not covered']} | {counts['differs']} |")
        n_differing += counts["differs"]
        reasons.update(
            re.sub(r"Not repeated, since |\. It drew.*", "", each["reason"]) for each in calls if each["reason"]
        )
        every = (each for own in found.values() for each in own)
        stops += [
            each for each in every if each["status"] in ("differs", "not run") and "no call" not in each["reason"]
        ]
    print(
        "\n| Not covered, since | Calls |\n|---|---|",
        *(f"| {why} | {n} |" for why, n in reasons.most_common()),
        sep="\n",
    )
    print(
        "", *(f"{each['status']}: {each['case']}: {each['divergence'] or each['reason']}" for each in stops), sep="\n"
    )
    return 1 if n_differing else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or PACKAGES))
