"""A slow port of `rfsrc` on complete rows, as far as mortality."""

import itertools
import math

import numpy as np

from pyimpl import RRandom
from tests.parity.planted.work import at_times, numbered


class Stream:
    def __init__(self, seed, work):
        self.state = seed
        self.slots = [self._advance() for _ in range(40)][:7:-1]
        self.output = self.slots[0 if work.errs("the textbook's shuffle") else 1]

    def _advance(self):
        self.state = self.state * 16807 % (2**31 - 1)
        return self.state

    def pick(self, size):
        slot = self.output >> 26
        self.output, self.slots[slot] = self.slots[slot], self._advance()
        return math.ceil(float(np.float32(min(self.output / (2**31 - 1), 1 - 1.2e-7))) * size) - 1

    def take(self, pool):
        position = self.pick(len(pool))
        pool[position], pool[-1] = pool[-1], pool[position]
        return pool.pop()

    def take_some(self, items, count):
        pool = list(items)
        return [self.take(pool) for _ in range(count)]


def _streams(seed, work):
    seed = round(1 + 999999 * RRandom(seed).runif()[0])
    while True:
        for _ in range(2):
            seed = (1366 * seed + 150889) % 714025
        yield Stream(seed, work)


class Forest:
    def __init__(self, case, work):
        self.work, train = work, case.data["train"]
        self.time, self.event = train["time"].to_numpy(float), train["event"].to_numpy(bool)
        X = train.drop(columns=["time", "event"])
        factors = X.select_dtypes("category")
        self.levels = {name: x.cat.categories for name, x in factors.items() if not x.cat.ordered}
        self.columns = {name: (x.cat.codes + 1 if name in factors else x).to_numpy(float) for name, x in X.items()}
        p = len(self.columns)
        mtry = math.isqrt(p) if work.errs("mtry rounded down") else math.ceil(math.sqrt(p))
        defaults = {"mtry": mtry, "nodesize": 15, "nsplit": 10, "ntime": 150, "samptype": "swor", "nodedepth": np.inf}
        if case.procedure == "survival-tree":
            defaults |= {"mtry": p, "nodesize": 1, "nsplit": 0, "ntime": 0, "ntree": 1, "samptype": "none"}
        self.settings = defaults | dict(case.arguments)

    def grid(self):
        times = np.unique(self.time if self.work.errs("censored times on the grid") else self.time[self.event])
        if not 0 < self.settings["ntime"] < len(times):
            return times
        positions = 1 + np.arange(self.settings["ntime"]) * ((len(times) - 1) / (self.settings["ntime"] - 1))
        return times[(np.floor if self.work.errs("grid positions cut off") else np.round)(positions).astype(int) - 1]

    def bag(self, stream):
        n = len(self.time)
        if self.settings["samptype"] == "none":
            return np.arange(n)
        if self.settings["samptype"] == "swr" or self.work.errs("a bootstrap with replacement"):
            return np.array([stream.pick(n) for _ in range(n)])
        size = int(0.632 * n) if self.work.errs("sample size rounded down") else round(0.632 * n)
        return np.array(stream.take_some(range(n), self.settings.get("sampsize", size)))

    def is_leaf(self, members, depth):
        size = len(set(members)) if self.work.errs("repeated rows count once") else len(members)
        least = self.settings["nodesize"] * (1 if self.work.errs("node size as a parent limit") else 2)
        event = self.event[members]
        is_pure = not event.any() or (event.all() and self.time[members].var() <= 1e-9)
        return size < least or is_pure or depth + self.work.errs("the root at depth 1") >= self.settings["nodedepth"]

    def cuts(self, values, stream):
        cuts = range(len(values) - 1)
        if 0 < self.settings["nsplit"] < len(cuts):
            cuts = sorted(stream.take_some(cuts, self.settings["nsplit"]))
        return [(values[cut] + values[cut + 1]) / 2 if self.work.errs("midpoint cuts") else values[cut] for cut in cuts]

    def level_sets(self, values, size, stream):
        nsplit, r = self.settings["nsplit"], len(values)
        counts = np.cumsum([math.comb(r, g) // (2 if 2 * g == r else 1) for g in range(1, r // 2 + 1)])
        if self.work.errs("factors cut like numbers"):
            return [values[:end] for end in range(1, r)]
        if counts[-1] <= (min(nsplit, size) if nsplit else size - 1):
            subsets = (each for g in range(1, r // 2 + 1) for each in itertools.combinations(values, g))
            return list(itertools.islice(subsets, counts[-1]))
        sizes = (np.searchsorted(counts, stream.pick(counts[-1]) + 1) + 1 for _ in range(min(nsplit or size, size)))
        return [sorted(stream.take_some(values, g)) for g in sizes]

    def goes_left(self, name, rule, rows):
        x = self.columns[name][rows]
        return np.isin(x, rule) if name in self.levels else x <= rule

    def risk_sets(self, members):
        time, event = self.time[members], self.event[members]
        times = np.unique(time[event])
        return times, 1.0 * (time >= times[:, None]), 1.0 * (event & (time == times[:, None]))

    def log_ranks(self, members, left):
        _, at_risk, events = self.risk_sets(members)
        Y, d = at_risk.sum(axis=1, keepdims=True), events.sum(axis=1, keepdims=True)
        share = at_risk @ left / Y
        ties = 1 if self.work.errs("a variance that ignores ties") else (Y - d) / np.maximum(Y - 1, 1)
        U, V = (events @ left - share * d).sum(axis=0), (share * (1 - share) * ties * d).sum(axis=0)
        return np.divide(np.abs(U), np.sqrt(V), out=np.zeros_like(U), where=V > 0)

    def leader(self, scored):
        margin = 0 if self.work.errs("> without the tolerance") else 1e-9
        margin = -margin if self.work.errs("the last tie wins") else margin
        best = None
        for each in scored:
            best = each if best is None or each[0] - best[0] > margin else best
        return best

    def split(self, members, eligible, stream):
        """The statistic, variable and rule, or None. Takes variables found constant out of `eligible`."""
        pool, winners = list(eligible), []
        for _ in range(min(self.settings["mtry"], len(pool))):
            in_order = self.work.errs("no draws when every variable is tried") and len(pool) <= self.settings["mtry"]
            name = pool.pop(0) if in_order else stream.take(pool)
            values = np.unique(self.columns[name][members])
            if len(values) == 1:
                if not self.work.errs("constant variables stay eligible"):
                    eligible.remove(name)
                continue
            rules = self.level_sets(values, len(members), stream) if name in self.levels else self.cuts(values, stream)
            left = np.array([self.goes_left(name, rule, members) for rule in rules]).T
            least = self.settings["nodesize"] if self.work.errs("node size as a leaf limit") else 1
            allowed = np.minimum(left.sum(axis=0), (~left).sum(axis=0)) >= least
            scored = zip(self.log_ranks(members, left), itertools.repeat(name), rules, strict=False)
            winners.append(self.leader(itertools.compress(scored, allowed)))
        return self.leader(filter(None, winners))

    def grow(self, tree, bag, stream):
        """Each leaf's place, its members, and all the rows that reach it."""
        leaves, nodes, leaf_numbers = [], itertools.count(1), itertools.count(2)

        def visit(path, leaf, members, rows, eligible):
            place = f"tree {tree}, node {next(nodes)} ({path})"
            node = {"tree": tree, "variable": "", "cut": np.nan, "levels": "", "size": len(members), "leaf": leaf}
            best = None if self.is_leaf(members, path.count(".")) else self.split(members, eligible, stream)
            if best is None:
                self.work.add("nodes", node, place)
                leaves.append((place, members, rows))
                return
            _, name, rule = best
            if name in self.levels:
                node["levels"] = ", ".join(str(self.levels[name][int(code) - 1]) for code in rule)
            else:
                node["cut"] = rule
            self.work.add("nodes", node | {"variable": name, "leaf": 0}, place)
            left, rows_left = self.goes_left(name, rule, members), self.goes_left(name, rule, rows)
            right_leaf = next(leaf_numbers)
            visit(f"{path}.left", leaf, members[left], rows[rows_left], list(eligible))
            visit(f"{path}.right", right_leaf, members[~left], rows[~rows_left], list(eligible))

        visit("root", 1, bag, np.arange(len(self.time)), list(self.columns))
        return leaves

    def leaf_curves(self, members, grid):
        times, at_risk, events = self.risk_sets(members)
        hazard = events.sum(axis=1) / at_risk.sum(axis=1)
        step = np.searchsorted(times, grid, "left" if self.work.errs("curves that step late") else "right")
        chf = np.append(0, hazard.cumsum())[step]
        return chf, np.exp(-chf) if self.work.errs("exp(-H) in a leaf") else np.append(1, np.cumprod(1 - hazard))[step]


def port(case, work):
    forest = Forest(case, work)
    grid, n, ntree = forest.grid(), len(forest.time), forest.settings["ntree"]
    times, rows = at_times(grid), numbered("row", n)
    work.note("times", grid, numbered("grid point", len(grid)))
    streams = _streams(case.seed, work)
    bag_streams = list(itertools.islice(streams, ntree))
    streams = iter(bag_streams) if work.errs("one stream for sample and splits") else streams
    chf, survival, inbag = np.zeros((ntree, n, len(grid))), np.zeros((ntree, n, len(grid))), np.zeros((ntree, n))
    for tree, bag_stream in enumerate(bag_streams):
        bag = forest.bag(bag_stream)
        inbag[tree] = np.bincount(bag, minlength=n)
        work.add("inbag", inbag[tree], f"tree {tree + 1}", rows)
        for place, members, reached in forest.grow(tree + 1, bag, next(streams)):
            members = reached if work.errs("out-of-bag rows in the leaves") else members
            chf[tree, reached], survival[tree, reached] = curves = forest.leaf_curves(members, grid)
            work.add("leaf_chf", curves[0], place, times)
            work.add("leaf_survival", curves[1], place, times)
    work.note("curve_rows", case.data["curve_rows"], numbered("position", len(case.data["curve_rows"])))
    _average(case.data["curve_rows"], chf, survival, inbag == 0, times, work)


def _average(shown, chf, survival, out_of_bag, times, work):
    for row in shown:
        hazard = chf[:, row - 1].mean(axis=0)
        work.add("chf", hazard, f"row {row}", times)
        curve = np.exp(-hazard) if work.errs("exp(-H) for the forest") else survival[:, row - 1].mean(axis=0)
        work.add("survival", curve, f"row {row}", times)
    mortality = chf[:, :, -1] if work.errs("mortality as the last hazard") else chf.sum(axis=2)
    rows = numbered("row", mortality.shape[1])
    work.note("mortality", mortality.mean(axis=0), rows)
    votes = len(out_of_bag) if work.errs("out-of-bag sums over all trees") else out_of_bag.sum(axis=0)
    with np.errstate(invalid="ignore"):
        work.note("oob_mortality", (mortality * out_of_bag).sum(axis=0) / votes, rows)
