"""A slow port of `tree` and `prune.tree` on complete numeric predictors."""

import itertools
import math

import numpy as np

from tests.parity.planted.work import numbered

_DEFAULTS = {"mincut": 5, "minsize": 10, "mindev": 0.01}


def _c_log_c(count):
    return count * math.log(count) if count else 0.0


def _split_loss(left, right, work):
    if work.errs("Gini for deviance"):
        return 2 * sum(side.sum() - (side**2).sum() / side.sum() for side in (left, right))
    loss = _c_log_c(left.sum()) + _c_log_c(right.sum())
    for on_left, on_right in zip(left, right, strict=True):
        loss -= _c_log_c(on_left) + _c_log_c(on_right)
    return 2 * loss


def _best_split(X, classes, mincut, work):
    """The loss, variable and cut."""
    splits = []
    for name, x in X.items():
        values = np.unique(x)
        for below, above in itertools.pairwise(values):
            left, right = classes[x <= below].sum(axis=0), classes[x > below].sum(axis=0)
            if min(left.sum(), right.sum()) >= mincut + work.errs("more than mincut rows"):
                cut = above if work.errs("cuts at data values") else (below + above) / 2
                splits.append((_split_loss(left, right, work), name, cut))
    splits = splits[::-1] if work.errs("the last tie wins") else splits
    return min(splits, key=lambda split: split[0], default=(np.inf, "", np.nan))


def port(case, work):
    settings, train = _DEFAULTS | case.arguments, case.data["train"]
    y = train["y"].cat.codes.to_numpy(int)
    classes, numbers = np.eye(y.max() + 1, dtype=int)[y], itertools.count(1)
    columns = {name: x.to_numpy(float) for name, x in train.drop(columns="y").items()}
    deviances = {}

    def grow(rows, path):
        place = f"tree 1, node {next(numbers)} ({path})"
        counts = classes[rows].sum(axis=0)
        deviance = deviances[path] = -2 * sum(math.log(counts[k] / len(rows)) for k in y[rows])
        least_gain = settings["mindev"] * (deviance if work.errs("mindev of the node") else deviances["root"])
        loss, name, cut = _best_split({n: x[rows] for n, x in columns.items()}, classes[rows], settings["mincut"], work)
        gain = deviance if work.errs("mindev as documented") else deviance - loss
        is_mixed = deviance - least_gain > 1e-6 * deviances["root"]
        if not (len(rows) >= settings["minsize"] and is_mixed and gain > least_gain):
            name, cut = "", np.nan
        label = cut if work.errs("cuts at full precision") else float(f"{cut:g}")
        rule = {"variable": name, "left": "<" if name else "", "cut": float(label), "levels": "", "right_levels": ""}
        work.add("nodes", {"tree": 1, **rule, "size": len(rows)}, place)
        work.add("node_deviance", deviance / 2 if work.errs("half the deviance") else deviance, place)
        if name:
            grow(rows[columns[name][rows] < cut], f"{path}.left")
            grow(rows[columns[name][rows] >= cut], f"{path}.right")

    grow(np.arange(len(y)), "root")
    _prune(deviances, work)


def _prune(deviances, work):
    nodes, k, steps = list(deviances), -np.inf, []

    def leaves(top):
        return [node for node in nodes if node.startswith(top) and f"{node}.left" not in nodes]

    def cost(top):
        gain = deviances[top] - sum(map(deviances.get, leaves(top)))
        return gain / (len(leaves(top)) - (0 if work.errs("cost per leaf, not per split") else 1))

    while True:
        steps.append((len(leaves("root")), sum(map(deviances.get, leaves("root"))), k))
        if not (costs := {node: cost(node) for node in nodes if f"{node}.left" in nodes}):
            break
        k = min(costs.values())
        weakest = tuple(f"{node}." for node in costs if costs[node] - k < 1e-4 * (1 + abs(k)))
        nodes = [node for node in nodes if not node.startswith(weakest)]
    for part, values in zip(("size", "dev", "k"), zip(*steps, strict=True), strict=True):
        work.note(f"deviance.{part}", values, numbered("subtree", len(steps)))
