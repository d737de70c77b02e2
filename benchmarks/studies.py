"""Times one replicate of each study in both engines, and then both studies in full, on the simulated cohorts."""

import tempfile

from timing import in_process, print_header, print_row, seconds

from parity import datasets
from parity.ground.files import DATA_FOLDER
from parity.judging.shared_r import r_session
from parity.study import boosting, survival
from parity.study.protocol import run_replicate

COLUMNS = {"survival": ["--time", "time", "--event", "event"], "boosting": ["--outcome", "y"]}


def protocols():
    first, second = (datasets.load(f"simulated-{name}-cohort") for name in COLUMNS)
    yield survival.SurvivalProtocol(first, 20, 1, 10, survival.FOREST, False, "train", "harrell", "pec", None)
    yield boosting.BoostingProtocol(second, 1000, 1, boosting.BOOSTING)


def per_replicate(protocol, engine, indices):
    return seconds(lambda: [run_replicate(protocol, engine, index) for index in indices]) / len(indices)


def main():
    print_header("Study", "Replicate in Python", "In R", "Whole study", "Peak memory")
    for protocol in protocols():
        r_session().versions(protocol.r_packages)
        run_replicate(protocol, "python", 0)
        ours, theirs = per_replicate(protocol, "python", range(1, 11)), per_replicate(protocol, "r", [1, 2])
        with tempfile.TemporaryDirectory() as out:
            data = DATA_FOLDER / f"simulated-{protocol.name}-cohort.csv"
            wall, peak = in_process("-m", "parity", "study", protocol.name, data, *COLUMNS[protocol.name], "--out", out)
        print_row(protocol.name, f"{ours:.2f} s", f"{theirs:.1f} s ({theirs / ours:.0f}x)", f"{wall:.0f} s", peak)


if __name__ == "__main__":
    main()
