"""Times the C-index and the integrated Brier score at 100,000 rows beside the packages that define them."""

import lifelines.utils
import numpy as np
import shapes
import sksurv.metrics
from timing import in_r, print_header, print_row, print_versions, seconds, warm_seconds

from parity.ground.frames import outcome_of
from pyimpl.metrics import concordance, integrated_brier_score

data = shapes.continuous(100_000, 5)
data = data[["time", "event"]].assign(risk=data["x0"] + data["x1"])
y, risk = outcome_of(data), data["risk"].to_numpy()
times = np.linspace(0, 3000, 100).round()
survival = np.exp(-np.outer(np.exp(0.3 * risk), times / 1000))


def r(function, **arguments):
    def run():
        result = in_r(function, data=data, **arguments)
        return result["seconds"][0], result["value"][0]

    return run


def python(work):
    def run():
        values = []
        return seconds(lambda: values.append(work())), values[0]

    return run


def c_index(convention, peer_name, peer=None, **options):
    def ours():
        return concordance(y, risk, convention, r_defects=True, **options)

    return f"C, {convention}", ours, peer_name, peer or r("time_concordance", convention=convention)


def ibs(convention, peer_name, peer, first=0, **options):
    curves = survival[:, first:].copy()

    def ours():
        return integrated_brier_score(y, curves, times[first:], convention, **options)

    return f"IBS, {convention}", ours, peer_name, peer


def comparisons():
    time, event = y["time"], y["event"]
    yield c_index("harrell", "survival")
    yield c_index("uno", "survival")
    yield c_index("randomForestSRC", "get.cindex")
    yield c_index("randomForestSRC-uno", "get.cindex")
    yield c_index("pec", "pec")
    yield c_index("lifelines", "lifelines", python(lambda: lifelines.utils.concordance_index(time, -risk, event)))
    censored = python(lambda: sksurv.metrics.concordance_index_censored(event, time, risk)[0])
    yield c_index("scikit-survival", "scikit-survival", censored)
    ipcw = python(lambda: sksurv.metrics.concordance_index_ipcw(y, y, risk, 3000)[0])
    yield c_index("scikit-survival-ipcw", "scikit-survival", ipcw, tau=3000)
    yield ibs("pec", "pec", r("time_pec", survival=survival, times=times, cens_model="marginal"))
    cox = r("time_pec", survival=survival, times=times, cens_model="cox")
    yield ibs("pec-cox", "pec", cox, covariates=data[["risk"]])
    yield ibs("randomForestSRC", "get.brier.survival", r("time_forest_brier", survival=survival, times=times))
    later = survival[:, 1:].copy()
    integrated = python(lambda: sksurv.metrics.integrated_brier_score(y, y, later, times[1:]))
    yield ibs("scikit-survival", "scikit-survival", integrated, first=1)


def main():
    print_versions(["numba", "scikit-survival", "lifelines"], ["survival", "randomForestSRC", "pec"])
    print_header("Metric", "pyimpl", "Peer", "Its time", "Ratio", "Relative gap in value")
    for name, ours, peer_name, peer in comparisons():
        theirs, value = peer()
        if theirs < 2:
            theirs = np.median([peer()[0] for _ in range(5)])
        taken, gap = warm_seconds(ours), abs(float(ours()) / value - 1)
        print_row(
            name, f"{taken * 1e3:.0f} ms", peer_name, f"{theirs * 1e3:,.0f} ms", f"{theirs / taken:,.1f}x", f"{gap:.0e}"
        )


if __name__ == "__main__":
    main()
