"""A slow port of discrete `ada` on complete rows of numbers and unordered factors, with every sum in R's order."""

import itertools
import math

import numpy as np

from pyimpl import RRandom
from tests.parity.planted.work import numbered

_DEFAULTS = {"iter": 50, "nu": 0.1, "bag_frac": 0.5, "cp": 0.01, "minsplit": 20, "maxdepth": 30}


def _is_factor(x):
    return x.dtype.kind == "U"


def _plain_sum(values):
    return np.cumsum(np.append(0.0, values))[-1]


def _quicksort(keys, order):
    """rpart's order, which is not stable."""
    if len(order) <= 11:
        return sorted(order, key=keys.__getitem__)
    low, high = 0, len(order) - 1
    pivot = sorted(keys[order[place]] for place in (low, high, high // 2))[1]
    while low < high:
        while keys[order[low]] < pivot:
            low += 1
        while keys[order[high]] > pivot:
            high -= 1
        if low < high:
            if keys[order[low]] != keys[order[high]]:
                order[low], order[high] = order[high], order[low]
            low, high = low + 1, high - 1
    while low > 0 and keys[order[low]] >= pivot:
        low -= 1
    while high < len(order) - 1 and keys[order[high]] <= pivot:
        high += 1
    return _quicksort(keys, order[: low + 1]) + order[low + 1 : high] + _quicksort(keys, order[high:])


class Tree:
    """One rpart tree on the rows of a bag."""

    def __init__(self, columns, y, weights, settings, work):
        self.columns, self.y, self.weights, self.settings, self.work = columns, y, weights, settings, work
        self.orders = {name: self._order(x) for name, x in columns.items()}
        totals = np.array([math.fsum(weights[y == k]) for k in (0, 1)])
        prior, share = totals / math.fsum(totals), self._class_weights(np.arange(len(y))) / _plain_sum(weights)
        self.cost, self.mass = prior / share, prior / (prior.sum() * share)
        self.largest_gain = 0.0
        root = self._node(np.arange(len(y)))
        self.threshold = settings["cp"] * root["risk"]
        self.root = self._grow(root, np.ones(len(y), bool), 0, root["risk"])

    def _order(self, x):
        if _is_factor(x):
            return np.arange(len(x))
        if self.work.errs("a stable sort"):
            return np.argsort(x, kind="stable")
        return np.array(_quicksort(x.tolist(), list(range(len(x)))))

    def _class_weights(self, rows):
        return np.array([_plain_sum(self.weights[rows][self.y[rows] == k]) for k in (0, 1)])

    def _node(self, rows):
        losses = self._class_weights(rows) * self.cost
        return {"size": len(rows), "risk": losses.min(), "vote": 1 if losses[0] < losses[1] else -1}

    def _best_cut(self, name, inside):
        """The gain, the variable, which side goes left, and the cut; or for a factor, the levels on each side."""
        rows = self.orders[name][inside[self.orders[name]]]
        x, y, w = self.columns[name][rows], self.y[rows], self.weights[rows]
        terms = np.array([w * (y == 0), w * (y == 1), self.mass[y] * w, np.ones(len(y))])
        totals = terms.cumsum(axis=1)[:, -1:]
        if _is_factor(x):
            by_level = {level: terms[:, x == level].cumsum(axis=1)[:, -1] for level in np.unique(x)}
            x = np.array(sorted(by_level, key=lambda level: by_level[level][0] / by_level[level][2]))
            terms = np.array([by_level[level] for level in x]).T
        low, high = terms.cumsum(axis=1)[:, :-1], np.subtract.accumulate(np.hstack([totals, terms]), axis=1)[:, 1:-1]
        least = (
            1
            if self.work.errs("no minbucket")
            else self.settings.get("minbucket", round(self.settings["minsplit"] / 3))
        )
        cuts = np.flatnonzero((x[:-1] != x[1:]) & (low[3] >= least) & (high[3] >= least))
        if not len(cuts):
            return 0.0, name, None, None
        sides = low[:, cuts], high[:, cuts], totals
        shares = [self.mass[:, None] * side[:2] / side[2] for side in sides]
        (low_1, low_2), (high_1, high_2), whole = (s[2] * (p * (1 - p)) for s, p in zip(sides, shares, strict=True))
        impurity = low_1 + high_1 + low_2 + high_2
        best = impurity.argmin()
        gain, end = whole.sum() - impurity[best], cuts[best] + 1
        low_is_left = shares[0][1, best] < shares[1][1, best] or self.work.errs("low values always go left")
        if _is_factor(x):
            return gain, name, "in", (x[:end], x[end:]) if low_is_left else (x[end:], x[:end])
        return gain, name, "<" if low_is_left else ">=", (x[end - 1] + x[end]) / 2

    def _grow(self, node, inside, depth, ceiling):
        """Gives the node its split, and the `loss`, count of `splits` and `complexity` that pruning goes by."""
        risk, threshold = node["risk"], self.threshold
        leaf = node | {"loss": risk, "splits": 0, "complexity": threshold}
        if (
            node["size"] < self.settings["minsplit"]
            or depth == self.settings["maxdepth"]
            or min(risk, ceiling) <= threshold
        ):
            return leaf
        qualified = []
        for split in (self._best_cut(name, inside) for name in self.columns):
            self.largest_gain = max(self.largest_gain, split[0])
            qualified += [split] if split[0] > 1e-10 * self.largest_gain else []
        if not qualified or (risk == 0 and threshold < 0):
            return leaf
        split = max(qualified[:: -1 if self.work.errs("the last tied predictor wins") else 1], key=lambda s: s[0])
        goes_left, first = _goes_left(self.columns, split), next(iter(self.orders.values()))

        def child(side, ceiling):
            return self._grow(self._node(first[side[first]]), side, depth + 1, ceiling - threshold)

        left = child(inside & goes_left, min(risk, ceiling))
        gained = max((risk - left["loss"]) / (left["splits"] + 1), risk - left["risk"])
        right = child(inside & ~goes_left, min(ceiling, gained))
        accounts = _accounts(risk, left, right)
        if accounts["complexity"] <= threshold and not self.work.errs("no pruning by cp"):
            return leaf | {"complexity": accounts["complexity"]}
        return node | accounts | {"split": split, "left": left, "right": right}


def _accounts(risk, left, right):
    def total():
        loss, splits = counted[0][0] + counted[1][0], counted[0][1] + counted[1][1] + 1
        return {"loss": loss, "splits": splits, "complexity": (risk - loss) / splits}

    children = sorted((right, left), key=lambda child: child["complexity"])
    counted = [(child["loss"], child["splits"]) for child in children]
    for place, child in enumerate(children):
        if total()["complexity"] <= child["complexity"]:
            break
        counted[place] = child["risk"], 0
    return total()


def _goes_left(columns, split):
    _, name, left, cut = split
    return np.isin(columns[name], cut[0]) if left == "in" else (columns[name] < cut) == (left == "<")


def _rule(name, left, cut):
    rule = {"variable": name, "left": left, "cut": cut, "levels": "", "right_levels": ""}
    if left == "in":
        rule |= {"cut": np.nan, "levels": ", ".join(sorted(cut[0])), "right_levels": ", ".join(sorted(cut[1]))}
    return rule


def _read(tree, root, columns, work):
    """Notes the nodes, and gives every row's vote."""
    numbers = itertools.count(1)

    def visit(node, path):
        place = f"tree {tree}, node {next(numbers)} ({path})"
        gain, name, left, cut = node.get("split", (np.nan, "", "", np.nan))
        work.add("nodes", {"tree": tree, **_rule(name, left, cut), "size": node["size"]}, place)
        work.add("node_risk", node["risk"], place)
        work.add("node_improve", gain, place)
        if not name:
            return node["vote"]
        votes = [visit(node[side], f"{path}.{side}") for side in ("left", "right")]
        return np.where(_goes_left(columns, node["split"]), *votes)

    return visit(root, "root")


def _bag(y, fraction, stream, work):
    n = len(y)
    left_out = math.floor((1 - fraction if work.errs("bag.frac as the share kept") else fraction) * n)
    if left_out >= n:
        return np.arange(n)
    if work.errs("no row of each class forced into the bag"):
        return stream.sample(np.arange(n), n - left_out)
    forced = [stream.sample(np.flatnonzero(y == k), 1)[0] for k in (1, 0)]
    return np.append(stream.sample(np.setdiff1d(np.arange(n), forced), n - left_out - 2), forced)


def port(case, work):
    settings, train = _DEFAULTS | case.arguments, case.data["train"]
    stream = RRandom(case.seed, settings.get("sample_kind", "Rejection"))
    X = train.drop(columns="y")
    columns = {name: np.asarray(x, str if x.dtype == "category" else float) for name, x in X.items()}
    y = train["y"].cat.codes.to_numpy(int)
    sign, scores, weights = 2 * y - 1, np.zeros(len(y)), np.full(len(y), 1 / len(y))
    for tree in range(1, settings["iter"] + 1):
        bag = _bag(y, settings["bag_frac"], stream, work)
        if work.errs("each bag drawn after the last tree's folds"):
            stream.sample(len(bag))
        bag_weights = weights[bag] / (weights[bag].sum() if work.errs("the bag's weights rescaled") else 1)
        grown = Tree({name: x[bag] for name, x in columns.items()}, y[bag], bag_weights, settings, work)
        votes = _read(tree, grown.root, columns, work)
        missed = weights * (votes != sign)
        error = missed[bag].sum() / weights[bag].sum() if work.errs("the error in the bag") else math.fsum(missed)
        half = 1 if work.errs("the textbook's alpha") else 0.5
        alpha = settings["nu"] * (half * math.log((1 - error) / error))
        work.add("alpha", alpha, f"iteration {tree}")
        scores += alpha * votes
        losses = np.array([math.exp(margin) for margin in -sign * scores])
        if work.errs("only missed rows gain weight"):
            losses = weights * np.exp(alpha * (votes != sign))
        weights = losses / math.fsum(losses)
    work.note("train_score", scores, numbered("row", len(y)))
    work.note("weights", weights, numbered("row", len(y)))
