"""Counts how often `parity explain` calls a random figure explained by a reading that did not produce it.

The figures are drawn evenly from around the true one, that of the first convention. Some print just as the true one
does. No program can tell those from it, so they are counted apart.
"""

import sys
from collections import Counter

import numpy as np
from timing import print_header, print_row

from parity.explain.matching import Finder
from parity.ground.frames import outcome_of
from parity.ground.printed import Printed
from parity.procedures.case_inputs import data, survival_from_risk, with_risk
from parity.procedures.conventions.auc import AucMetric
from parity.procedures.conventions.brier import BrierMetric
from parity.procedures.conventions.concordance import ConcordanceMetric

N_FIGURES = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
MOST_SHARE = 0.05
SPREADS = (0.01, 0.05)
OUTCOMES = ("Wrongly explained", "Explained, and printed as the true one", "Inconclusive", "Unexplained")


def metrics():
    for name in ("veteran", "pbc", "simulated-ties"):
        scored, others = with_risk(name), dict(data(name).drop(columns=["time", "event"]).items())
        y, risk, times = outcome_of(scored), scored["risk"], scored["time"].quantile([0.2, 0.4, 0.6, 0.8]).unique()
        yield name, ConcordanceMetric(y, risk, others=others)
        yield name, BrierMetric(y, survival_from_risk(scored, times), times)
        yield name, AucMetric(y, risk, times[1], others=others)


def outcome(search, text, true):
    if not search.matches:
        return OUTCOMES[3]
    return OUTCOMES[2] if search.doubt else OUTCOMES[Printed.parse(text).admits(true)]


def main():
    print_header("Data", "Figure", "Digits", "Within", "Most readings", *OUTCOMES)
    rng, worst = np.random.default_rng(1), 0.0
    for name, metric in metrics():
        finder = Finder(metric, figures := metric.figures())
        for digits, spread in ((digits, spread) for digits in (3, 6) for spread in SPREADS):
            drawn = [f"{each:.{digits}f}" for each in figures[0].value + rng.uniform(-spread, spread, N_FIGURES)]
            searched = {text: finder.find(Printed.parse(text)) for text in set(drawn)}
            counts = Counter(outcome(searched[text], text, figures[0].value) for text in drawn)
            shares = (f"{counts[each] / N_FIGURES:.1%}" for each in OUTCOMES)
            print_row(name, metric.name, digits, spread, f"{max(each.tried for each in searched.values()):,}", *shares)
            worst = max(worst, counts[OUTCOMES[0]] / N_FIGURES)
    print(f"\nAt most {worst:.1%} were wrongly explained. The limit is {MOST_SHARE:.0%}.")
    return int(worst > MOST_SHARE)


if __name__ == "__main__":
    sys.exit(main())
