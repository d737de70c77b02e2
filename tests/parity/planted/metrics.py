"""Slow ports of the survival curves, the log-rank test, the C-index and pec's Brier score."""

import numpy as np

from tests.parity.planted.work import at_times, numbered


def _outcome(case):
    scored = case.data["scored"]
    return scored["time"].to_numpy(float), scored["event"].to_numpy(bool)


def curves(case, work):
    time, event = _outcome(case)
    times = np.unique(time)
    places = at_times(times)
    events = (event & (time == times[:, None])).sum(axis=1)
    at_risk = (time >= times[:, None]).sum(axis=1)
    if work.errs("censored rows leave before tied events"):
        at_risk -= (~event & (time == times[:, None])).sum(axis=1)
    work.note("times", times, numbered("position", len(times)))
    work.note("at_risk", at_risk, places)
    work.note("events", events, places)
    hazard = events / np.maximum(at_risk, 1)
    survival = np.cumprod(1 - hazard)
    work.note("kaplan_meier", survival, places)
    with np.errstate(divide="ignore"):
        work.note("nelson_aalen", -np.log(survival) if work.errs("-log S for the hazard") else hazard.cumsum(), places)


def logrank(case, work):
    time, event = _outcome(case)
    group = case.data["scored"]["group"].to_numpy()
    member = np.array([group == each for each in np.unique(group)], float)
    groups = numbered("group", len(member))
    observed, expected, variance = member @ event, 0, 0
    for now in np.unique(time[event]):
        at_risk, events = np.sum(time >= now), np.sum(event & (time == now))
        share = member @ (time >= now) / at_risk
        ties = 1 if work.errs("a variance that ignores ties") else (at_risk - events) / max(at_risk - 1, 1)
        expected += events * share
        variance += events * ties * (np.diag(share) - np.outer(share, share))
    work.note("observed", observed, groups)
    work.note("expected", expected, groups)
    for place, row in zip(groups, variance, strict=True):
        work.add("variance", row, place, groups)
    gap = (observed - expected)[1:]
    chi_square = gap @ np.linalg.solve(variance[1:, 1:], gap)
    work.note(
        "statistic", np.sum((observed - expected) ** 2 / expected) if work.errs("sum of (O - E)^2 / E") else chi_square
    )


def _uncensored(time, event, at, work, just_before=False):
    """G, the Kaplan-Meier curve of censoring."""
    times = np.unique(time)
    censored = (~event & (time == times[:, None])).sum(axis=1)
    at_risk = (time > times[:, None]).sum(axis=1) + censored
    if work.errs("tied events stay at risk of censoring"):
        at_risk = (time >= times[:, None]).sum(axis=1)
    curve = np.append(1, np.cumprod(1 - censored / np.maximum(at_risk, 1)))
    return curve[np.searchsorted(times, at, "left" if just_before and not work.errs("G(T) for G(T-)") else "right")]


def _inverse(values):
    return np.divide(1, values, out=np.zeros_like(values), where=values > 0)


def concordance(case, work):
    """Harrell's or Uno's C, as survival gives them."""
    time, event = _outcome(case)
    risk = case.data["scored"]["risk"].to_numpy(float) * (-1 if work.errs("high risk means long life") else 1)
    tied = time[:, None] == time
    comparable = time[:, None] < time
    if not work.errs("a censoring tied with an event is left out"):
        comparable |= tied & ~event
    if work.errs("tied events are compared"):
        comparable |= np.triu(tied & event, 1)
    tau = case.arguments.get("tau", np.inf)
    weight = 1.0 * (event & (time < tau if work.errs("events at tau are left out") else time <= tau))
    is_uno = case.arguments["convention"] == "uno"
    if is_uno:
        power = 1 if work.errs("1 / G for 1 / G^2") else 2
        weight *= _inverse(_uncensored(time, event, time, work, just_before=True)) ** power
    gap = risk[:, None] - risk
    pairs = [weight @ (comparable & kind).sum(axis=1) for kind in (gap > 0, gap < 0, gap == 0)]
    if not is_uno:
        work.note("pairs", pairs, ["concordant pairs", "discordant pairs", "pairs tied in risk"])
    work.note("c_index", (pairs[0] + (0 if work.errs("no credit for tied risks") else pairs[2] / 2)) / sum(pairs))


def brier(case, work):
    """On an ascending grid within follow-up."""
    time, event = _outcome(case)
    times, survival = case.data["times"], case.data["survival"]
    passed = time[:, None] < times if work.errs("an event at t is still to come") else time[:, None] <= times
    dead = passed * (event * _inverse(_uncensored(time, event, time, work, just_before=True)))[:, None]
    alive = ~passed * _inverse(_uncensored(time, event, times, work))
    rows = (passed & event[:, None] | ~passed).sum(axis=0) if work.errs("a mean over uncensored rows") else len(time)
    scores = (dead * survival**2 + alive * (1 - survival) ** 2).sum(axis=0) / rows
    work.note("times", times, numbered("grid point", len(times)))
    work.note("brier", scores, at_times(times))
    area = np.trapezoid(scores, times) if work.errs("trapezoids for steps") else scores[:-1] @ np.diff(times)
    work.note("ibs", area / (times[-1] - (times[0] if work.errs("a range from the first time") else 0)))
