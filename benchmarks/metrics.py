"""Times each score at 1,000 and 100,000 rows beside the packages that define it.

A peer that needs many seconds at 100,000 rows is left out there, unless --all is given. Other sizes may be
given as arguments.
"""

import sys
from pathlib import Path

import lifelines.statistics
import lifelines.utils
import numpy as np
import shapes
import sksurv.compare
import sksurv.metrics
import sksurv.nonparametric
from timing import print_header, print_row, print_versions, seconds, warm_seconds

from parity.ground.frames import outcome_of
from pyimpl.metrics import concordance, integrated_brier_score, kaplan_meier, logrank
from rbridge import RSession

SIZES = [int(each) for each in sys.argv[1:] if each.isdigit()] or [1000, 100_000]
MOST_ROWS_IF_SLOW = np.inf if "--all" in sys.argv else 10_000
SESSION = RSession(timeout=None)
R_FILES = [Path(__file__).with_name(name) for name in ("peers.R", "metrics.R")]
TIMES = np.linspace(0, 3000, 100).round()


def python(work):
    def run():
        values = []
        return seconds(lambda: values.append(work())), values[0]

    return run


def comparisons(n):
    """Each is a name, our work, the peer's name, its work, and whether that is slow."""
    data = shapes.continuous(n, 5)
    data = data[["time", "event"]].assign(
        risk=data["x0"] + data["x1"], site=np.arange(n) % 8, weight=np.exp(data["x2"] / 2), group=data["x3"] > 0
    )
    y, (risk, site, weight, group) = outcome_of(data), (data[name].to_numpy() for name in data.columns[2:])
    time, event = y["time"], y["event"]
    survival = np.exp(-np.outer(np.exp(0.3 * risk), TIMES / 1000))

    def r(function, **arguments):
        def run():
            result = SESSION.call(function, {"data": data, **arguments}, R_FILES)
            return result["seconds"][0], result["value"][0]

        return run

    def c_index(convention, peer_name, peer=None, is_slow=False, **options):
        def ours():
            return concordance(y, risk, convention, r_defects=True, **options)

        return f"C, {convention}", ours, peer_name, peer or r("time_concordance", convention=convention), is_slow

    def further(name, ours, peer_name, work, is_slow=False):
        return name, ours, peer_name, r("time_further", work=work), is_slow

    def ibs(convention, peer_name, peer, first=0, is_slow=False, **options):
        curves = survival[:, first:].copy()

        def ours():
            return integrated_brier_score(y, curves, TIMES[first:], convention, **options)

        return f"IBS, {convention}", ours, peer_name, peer, is_slow

    yield c_index("harrell", "survival")
    yield c_index("uno", "survival")
    yield c_index("randomForestSRC", "get.cindex")
    yield c_index("randomForestSRC-uno", "get.cindex")
    yield c_index("pec", "pec", is_slow=True)
    yield c_index("lifelines", "lifelines", python(lambda: lifelines.utils.concordance_index(time, -risk, event)))
    censored = python(lambda: sksurv.metrics.concordance_index_censored(event, time, risk)[0])
    yield c_index("scikit-survival", "scikit-survival", censored, is_slow=True)
    ipcw = python(lambda: sksurv.metrics.concordance_index_ipcw(y, y, risk, 3000)[0])
    yield c_index("scikit-survival-ipcw", "scikit-survival", ipcw, is_slow=True, tau=3000)
    yield further("C, Hmisc", lambda: concordance(y, risk, "Hmisc"), "Hmisc", "hmisc", is_slow=True)
    yield further("C's standard error", lambda: concordance(y, risk).standard_error, "concordancefit", "error")
    within = {"strata": site, "weights": weight}
    name = "C's standard error, strata and weights"
    yield further(name, lambda: concordance(y, risk, **within).standard_error, "concordancefit", "error_within")

    def limit():
        return kaplan_meier(y).interval("log-log")[0][10]

    def sksurv_limit():
        return sksurv.nonparametric.kaplan_meier_estimator(event, time, conf_type="log-log")[2][0, 10]

    yield further("Kaplan-Meier limits", limit, "survfit", "limit")
    yield "Kaplan-Meier limits", limit, "scikit-survival", python(sksurv_limit), False
    yield further("log-rank, strata", lambda: logrank(y, group, strata=site), "survdiff", "logrank")
    tested = python(lambda: lifelines.statistics.multivariate_logrank_test(time, group, event).test_statistic)
    yield "log-rank", lambda: logrank(y, group), "lifelines", tested, False
    yield (
        "log-rank",
        lambda: logrank(y, group),
        "scikit-survival",
        python(lambda: sksurv.compare.compare_survival(y, group)[0]),
        False,
    )

    yield ibs("pec", "pec", r("time_pec", survival=survival, times=TIMES, cens_model="marginal"))
    cox = r("time_pec", survival=survival, times=TIMES, cens_model="cox")
    yield ibs("pec-cox", "pec", cox, is_slow=True, covariates=data[["risk"]])
    by_forest = r("time_forest_brier", survival=survival, times=TIMES)
    yield ibs("randomForestSRC", "get.brier.survival", by_forest, is_slow=True)
    by_row = r("time_forest_brier", survival=survival, times=TIMES, cens_model="rfsrc")
    forest = {"censoring": "forest", "covariates": data[["risk"]], "random_state": 1}
    yield ibs("randomForestSRC", "get.brier.survival, forest weights", by_row, is_slow=True, **forest)
    yield ibs("ipred", "sbrier", r("time_further", work="sbrier", survival=survival, times=TIMES), is_slow=True)
    later = survival[:, 1:].copy()
    integrated = python(lambda: sksurv.metrics.integrated_brier_score(y, y, later, TIMES[1:]))
    yield ibs("scikit-survival", "scikit-survival", integrated, first=1)


def main():
    print_versions(["numba", "scikit-survival", "lifelines"], ["survival", "randomForestSRC", "pec"])
    print_header("Metric", "Rows", "pyimpl", "Peer", "Its time", "Ratio", "Relative gap in value")
    for n in SIZES:
        for name, ours, peer_name, peer, is_slow in comparisons(n):
            if is_slow and n > MOST_ROWS_IF_SLOW:
                continue
            theirs, value = peer()
            repeats = 15 if theirs < 0.003 else 3
            if theirs < 2:
                theirs = np.median([peer()[0] for _ in range(repeats)])
            taken, gap = warm_seconds(ours, repeats), abs(float(ours()) / value - 1)
            times = f"{taken * 1e3:,.2f} ms", peer_name, f"{theirs * 1e3:,.2f} ms"
            print_row(name, f"{n:,}", *times, f"{theirs / taken:,.1f}x", f"{gap:.0e}")


if __name__ == "__main__":
    main()
