"""Times the Cox fit and its curves beside coxph, scikit-survival and lifelines: python benchmarks/cox.py [ROWS ...]"""

import sys

import numpy as np
import shapes
from lifelines import CoxPHFitter
from sksurv.linear_model import CoxPHSurvivalAnalysis
from timing import in_r, print_header, print_row, print_versions, seconds, warm_seconds

from parity.ground.frames import outcome_of, predictors_of
from pyimpl import CoxPH

N_PREDICTORS, N_NEW_ROWS = 10, 1000
TIMES = np.linspace(30, 1500, 50).round()


def timed(work):
    """Once, if that takes long."""
    first = seconds(work)
    return first if first > 2 else warm_seconds(work)


def times_of(n_rows):
    """The seconds to fit and to predict curves, and the coefficients, by library."""
    data = shapes.continuous(n_rows, N_PREDICTORS)
    X, y = predictors_of(data), outcome_of(data)
    new, ours, sksurv, lifelines = X[:N_NEW_ROWS], CoxPH(), CoxPHSurvivalAnalysis(ties="efron"), CoxPHFitter()
    r = in_r("time_cox", data=data, new_rows=len(new), times=TIMES)
    return {
        "pyimpl": (
            timed(lambda: ours.fit(X, y)),
            timed(lambda: ours.predict_survival_function(new, times=TIMES)),
            ours.coef_,
        ),
        "coxph": (r["fit"][0], r["curves"][0], r["coefficients"]),
        "scikit-survival": (
            timed(lambda: sksurv.fit(X, y)),
            timed(lambda: [curve(TIMES) for curve in sksurv.predict_survival_function(new)]),
            sksurv.coef_,
        ),
        "lifelines": (
            timed(lambda: lifelines.fit(data, "time", "event")),
            timed(lambda: lifelines.predict_survival_function(new, TIMES)),
            lifelines.params_.to_numpy(),
        ),
    }


def main(sizes):
    print_versions(["numpy", "scikit-survival", "lifelines"], ["survival", "pec"])
    print_header("Rows", "Library", "Fit", "Ratio", "Curves", "Ratio", "Gap to R's coefficients")
    is_fastest = True
    for n_rows in sizes:
        found = times_of(n_rows)
        own_fit, own_curves, _ = found["pyimpl"]
        for library, (fit, curves, coefficients) in found.items():
            cells = (
                f"{fit * 1e3:,.1f} ms",
                f"{fit / own_fit:,.1f}x",
                f"{curves * 1e3:,.1f} ms",
                f"{curves / own_curves:,.1f}x",
            )
            print_row(f"{n_rows:,}", library, *cells, f"{np.abs(coefficients - found['coxph'][2]).max():.0e}")
            is_fastest &= fit >= own_fit and curves >= own_curves
    return 0 if is_fastest else 1


if __name__ == "__main__":
    sys.exit(main([int(each) for each in sys.argv[1:]] or [1000, 100_000]))
