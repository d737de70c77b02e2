"""Times the AUC, Score's tables, calibration and the scores for competing risks beside R and scikit-survival.

Give numbers of rows as arguments to time others than 1,000 and 100,000.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import sksurv.metrics
import sksurv.nonparametric
from timing import print_header, print_row, print_versions, warm_seconds

from pyimpl import competing_outcome, metrics, survival_outcome
from rbridge import RSession

TIMES = np.linspace(200, 2000, 5)
SESSION = RSession(timeout=None)


def r(function, **arguments):
    def run():
        result = SESSION.call(function, arguments, [Path(__file__).with_suffix(".R")])
        return result["seconds"][0], result["value"][0]

    return run


def python(work):
    return lambda: (warm_seconds(work), work())


def comparisons(n):
    rng = np.random.default_rng(1)
    marker = rng.normal(size=n)
    event_time, censoring_time = rng.exponential(1500 / np.exp(marker / 2)), rng.uniform(0, 4000, n)
    time = np.ceil(np.minimum(event_time, censoring_time))
    status = (event_time < censoring_time) * rng.choice([1, 1, 2], n)
    status[time == time.max()] = 0  # or scikit-survival refuses the weights
    y, causes = survival_outcome(time, status > 0), competing_outcome(time, status)
    single, several = (pd.DataFrame({"time": time, "event": event}) for event in (np.sign(status), status))
    risk, rival = (
        1 - np.exp(-np.outer(np.exp(each / 2), TIMES / 1500)) for each in (marker, marker + rng.normal(size=n))
    )
    at, column = TIMES[2], risk[:, 2].copy()

    for name, given in (("one risk", marker), ("a risk for each time", risk)):
        yield (
            f"AUC, {name}",
            lambda given=given: metrics.time_dependent_auc(y, given, TIMES, "scikit-survival").values[0],
            "scikit-survival",
            python(lambda given=given: sksurv.metrics.cumulative_dynamic_auc(y, y, given, TIMES)[0][0]),
        )
    yield (
        "AUC for a cause",
        lambda: metrics.time_dependent_auc(causes, risk, TIMES).values[0],
        "Score",
        r("time_auc", data=several, risk=risk, times=TIMES),
    )
    yield (
        "Tables for two models",
        lambda: metrics.score_models(y, {"a": risk, "b": rival}, TIMES).brier_contrasts["standard_error"][0],
        "Score",
        r("time_score", data=single, risk=risk, rival=rival, times=TIMES),
    )

    def incidences():
        return [metrics.aalen_johansen(causes, cause).values[-1] for cause in (1, 2)][0]  # noqa: RUF015

    yield "Aalen-Johansen, both causes", incidences, "prodlim", r("time_incidence", data=several)
    theirs = python(lambda: sksurv.nonparametric.cumulative_incidence_competing_risks(status, time)[1][1, -1])
    yield "Aalen-Johansen, both causes", incidences, "scikit-survival", theirs
    yield (
        "Brier score for a cause",
        lambda: metrics.competing_brier_score(causes, risk, TIMES).values[0],
        "pec",
        r("time_brier", data=several, risk=risk, times=TIMES),
    )
    yield (
        "C-index for a cause",
        lambda: metrics.competing_concordance(causes, column, tau=TIMES[0]).value,
        "pec",
        r("time_concordance", data=several, risk=column, time=TIMES[0]),
    )
    for pseudo in (False, True):
        yield (
            f"Calibration, {'pseudo-values' if pseudo else 'curves'}",
            lambda pseudo=pseudo: metrics.calibration(causes, column, at, "pec", pseudo=pseudo).observed[0],
            "calPlot",
            r("time_calibration", data=several, risk=column, time=at, pseudo=pseudo),
        )


def main():
    print_versions(["numpy", "scikit-survival"], ["riskRegression", "prodlim", "pec"])
    print_header("Score", "Rows", "pyimpl", "Peer", "Its time", "Ratio", "Relative gap in value")
    for n in map(int, sys.argv[1:] or (1000, 100_000)):
        for name, ours, peer_name, peer in comparisons(n):
            (theirs, value), taken = peer(), warm_seconds(ours)
            times = f"{taken * 1e3:,.1f} ms", peer_name, f"{theirs * 1e3:,.1f} ms", f"{theirs / taken:,.1f}x"
            print_row(name, f"{n:,}", *times, f"{abs(ours() / value - 1):.0e}")


if __name__ == "__main__":
    with SESSION:
        main()
