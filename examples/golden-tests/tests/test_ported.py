from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ported import arm_means, least_squares, skewness

# Made-up data.
TRIAL = pd.DataFrame(
    {
        "arm": ["placebo", "drug", "drug", "placebo", "drug", "placebo"],
        "dose": [0.0, 1.0, 2.5, 0.0, 4.0, 0.5],
        "response": [1.2, 2.9, 4.1, 0.7, 7.3, 1.9],
    }
)


def test_least_squares(parity):
    mine = least_squares(TRIAL["dose"], TRIAL["response"])
    parity.r("coef(lm(response ~ dose, d))", d=TRIAL).assert_matches(mine)


def test_arm_means(parity):
    parity.r("aggregate(response ~ arm, d, mean)", d=TRIAL).assert_matches(arm_means(TRIAL))


def test_skewness(parity):
    parity.r("moments::skewness(x)", x=TRIAL["response"]).assert_matches(skewness(TRIAL["response"]))


@pytest.mark.parametrize(("r_type", "method"), [(6, "weibull"), (7, "linear")])
def test_quartiles(parity, r_type, method):
    mine = np.quantile(TRIAL["response"], [0.25, 0.75], method=method)
    parity.r("quantile(x, c(0.25, 0.75), type = type)", x=TRIAL["response"], type=r_type).assert_matches(mine)


def test_script_that_reads_its_own_file(parity):
    folder = Path(__file__).parent / "r"
    pilot = pd.read_csv(folder / "pilot.csv")
    parity.r(folder / "analysis.R").assert_matches(least_squares(pilot["dose"], pilot["response"]))
