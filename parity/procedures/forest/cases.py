"""Cases for forests and single trees. The forests are small, which keeps their fixtures small."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity.ground.case import Case
from parity.procedures.case_inputs import as_jobs_ask, data, seed_of, split
from parity.procedures.forest import releases

_CURVES_KEPT = 5
_NEW_ROWS = 16


def _case(procedure: str, name: str, inputs: dict[str, Any] | None = None, **arguments: Any) -> Case:
    inputs = {"train": data(name.partition("/")[0])} | (inputs or {})
    if procedure in ("forest", "survival-tree", "competing-forest"):
        inputs["curve_rows"] = np.arange(_CURVES_KEPT) * (len(inputs["train"]) // _CURVES_KEPT) + 1
    return Case(f"{procedure}/{name}", procedure, inputs, arguments, seed=seed_of(name))


def _held_out(source: str | pd.DataFrame, every: int | None = None) -> dict[str, pd.DataFrame]:
    frame = data(source) if isinstance(source, str) else source
    train, test = split(frame, every or len(frame) // _NEW_ROWS)
    return {"train": train, "test": test}


def _with_factors() -> dict[str, pd.DataFrame]:
    """Cell type unordered, and the Karnofsky score ordered."""
    return {"train": data("veteran").astype({"celltype": "category", "karno": pd.CategoricalDtype(ordered=True)})}


def _longest_lived_held_out() -> dict[str, pd.DataFrame]:
    by_time = data("veteran").sort_values("time", kind="stable")
    return {"train": by_time[10:-4], "test": pd.concat([by_time[:10], by_time[-4:]])}


def _unseen_levels() -> dict[str, pd.DataFrame]:
    """The test rows have their levels in another order, and some that training never had."""
    frames = _held_out("simulated-ties")
    renamed = {"site": {"v1": "new"}, "grade": {"v4": "new"}}
    test = frames["test"].assign(
        **{
            name: frames["test"][name].astype(str).replace(labels).astype("category")
            for name, labels in renamed.items()
        }
    )
    return frames | {"test": test}


def _missing_beside_unseen() -> dict[str, pd.DataFrame]:
    frames = _unseen_levels()
    test = frames["test"]
    return frames | {"test": test.assign(site=test["site"].mask(np.arange(len(test)) % 5 == 1))}


def _tiny_times() -> dict[str, pd.DataFrame]:
    """All events, with variances that fall on the 1e-9 at which R stops splitting."""
    rows = np.arange(60)
    return {"train": data("simulated-ties")[:60].assign(time=(rows * 7 % 13 + 1) * 1e-5, event=1)}


def _own_samples() -> dict[str, Any]:
    rows, trees = np.ogrid[: len(data("veteran")), :10]
    return {"samp": np.array([0, 1, 0, 2, 1, 0, 3])[(rows + 13 * trees) % len(rows) % 7]}


def _one_tree_of_all_rows() -> dict[str, Any]:
    rows, trees = np.ogrid[: len(data("veteran")), :4]
    samp = 2 * ((rows + trees * rows // 3) % 2)
    samp[:, 1] = 1
    samp[0] += samp.sum(axis=0).max() - samp.sum(axis=0)
    return {"samp": samp}


def _with_missing_values(name: str) -> dict[str, pd.DataFrame]:
    """Every seventh value of each predictor is missing."""
    rows, columns = np.indices(data(name).shape)
    holes = ((rows + 3 * columns) % 7 == 0) & ~data(name).columns.isin(["time", "event"])
    return dict(zip(("train", "test"), split(data(name).mask(holes), 10), strict=True))


def _forests() -> Iterator[Case]:
    def forest(name: str, inputs: dict[str, Any] | None = None, ntree: int = 10, **arguments: Any) -> Case:
        return _case("forest", name, inputs, ntree=ntree, **arguments)

    yield _case("forest", "veteran/default")
    yield forest("veteran/own-seed", ntree=100, seed=-1)
    yield forest("veteran/factors", _with_factors(), nodesize=5)
    yield forest("veteran/no-bootstrap", bootstrap="none")
    yield forest("veteran/own-samples", _own_samples(), bootstrap="by.user")
    yield forest("veteran/test-outlives-training", _longest_lived_held_out())
    yield forest("veteran/grid-given", ntime=[0, 30, 90.5, 365, 2000])
    yield forest("veteran/stumps", ntree=30, nodedepth=1, mtry=1, nsplit=1)
    yield forest("pbc/incomplete-rows", ntree=20)
    yield forest("pbc/new-data", _held_out("pbc"))
    yield forest("pbc/settings-of-2015", ntree=4, samptype="swr", nodesize=3, nsplit=0, ntime=0, use_uno=False)
    yield forest("GBSG2/default", ntree=20)
    yield forest("GBSG2/new-data", _held_out("GBSG2"), samptype="swr")
    yield forest("GBSG2/all-predictors", mtry=8, nsplit=25, ntime=40)
    yield forest("WHAS500/default", ntree=20)
    yield forest("WHAS500/small-samples", sampsize=120, nodesize=8, use_uno=False)
    yield forest("WHAS500/large-samples", samptype="swr", sampsize=700, nodedepth=4)
    yield forest("peakVO2/default", ntree=8)
    yield forest("peakVO2/every-cut", _held_out("peakVO2"), ntree=3, nsplit=0, nodesize=50, ntime=25)
    yield forest("cost/default", ntree=15)
    yield forest("cost/all-times", _held_out("cost"), ntree=5, ntime=0, nodesize=30)
    yield forest("simulated-ties/default", ntree=50)
    yield forest("simulated-ties/deep", ntree=30, nodesize=1, mtry=2, samptype="swr")
    yield forest("simulated-ties/unseen-levels", _unseen_levels(), ntree=30, nodesize=3)
    yield forest("simulated-ties/missing-beside-unseen", _missing_beside_unseen(), ntree=3)
    yield forest("simulated-ties/tiny-times", _tiny_times(), ntree=30, nodesize=1, samptype="swr")
    yield forest("simulated-levels/default", _held_out("simulated-levels"), ntree=20)
    yield forest("simulated-levels/every-cut", nsplit=0, nodesize=3, ntree=5)
    yield forest("simulated-levels/many-candidates", nsplit=31, nodesize=2, ntree=5, mtry=2)
    yield forest("simulated-censored/default", _held_out("simulated-censored", 4), ntree=50)
    yield forest("simulated-censored/never-out-of-bag", ntree=2, nodesize=2)
    yield forest("veteran/importance-anti", ntree=25, importance=True, vimp="permute", vimp_seed=-7)
    yield forest("GBSG2/importance-permute", importance="permute", block_size=3, vimp="random")
    yield forest("simulated-levels/importance-random", importance="random", block_size=1, vimp="random", use_uno=False)
    yield forest("veteran/importance-none-left-out", _one_tree_of_all_rows(), bootstrap="by.user", importance=True)
    yield forest("pbc/minimal-depth", max_subtree=True, block_size=4)
    yield forest("pbc/imputed", _held_out("pbc"), na_action="impute", importance="permute")
    yield forest(
        "simulated-levels/imputed", _with_missing_values("simulated-levels"), ntree=4, na_action="impute", nodesize=5
    )
    yield forest("pbc/whole-case-weights", {"case_wt": np.arange(len(data("pbc"))) * 7 % 5}, ntree=5)
    yield forest("veteran/case-weights", {"case_wt": np.arange(len(data("veteran"))) % 11 / 8}, ntree=5)
    yield forest("veteran/variable-weights", ntree=5, xvar_wt=[0.5, 1, 2.25, 0, 1, 0.5])
    yield forest("veteran/whole-variable-weights", ntree=5, xvar_wt=[1, 3, 3, 0, 2, 1])
    yield forest("GBSG2/random-splits", ntree=5, splitrule="random")
    yield forest("veteran/log-rank-scores", _with_factors(), ntree=5, splitrule="logrankscore")


def _trees() -> Iterator[Case]:
    def tree(name: str, inputs: dict[str, Any] | None = None, **arguments: Any) -> Case:
        return _case("survival-tree", name, inputs, **arguments)

    for name in ("veteran", "pbc", "GBSG2", "WHAS500", "simulated-ties", "simulated-levels", "simulated-censored"):
        yield tree(f"{name}/saturated", _held_out(name))
    yield tree("veteran/factors", _with_factors(), nodesize=4)
    yield tree("cost/node-size", nodesize=20)
    yield tree("peakVO2/depth", nodedepth=4)
    yield tree("GBSG2/root-only", nodedepth=0)


def _scored_forests() -> Iterator[Case]:
    def scored(name: str, inputs: dict[str, Any] | None = None, **arguments: Any) -> Case:
        return _case("forest-brier", name, inputs, ntree=50, **arguments)

    yield scored("veteran/pec-test-outlives-training", _longest_lived_held_out(), convention="pec")
    yield scored("GBSG2/pec", convention="pec")
    yield scored("cost/pec-even-grid", _held_out("cost", 3), convention="pec", exact=False)
    yield scored("simulated-ties/pec", _held_out("simulated-ties", 3), convention="pec")
    yield scored("WHAS500/out-of-bag", convention="randomForestSRC")
    yield scored("GBSG2/test-rows", _held_out("GBSG2", 3), convention="randomForestSRC")


def _as_audits_ask(case: Case, *wanted: str) -> Case:
    return replace(case, wanted=("leaves", *wanted))


def _competing_forests() -> Iterator[Case]:
    forest, follic = partial(_case, "competing-forest", ntree=6, ntime=20), data("follic")
    yield forest("follic/default", _held_out("follic"), ntime=150, ntree=4)
    yield forest("follic/cause-specific", splitrule="logrank", cause=2, use_uno=False, importance=True, vimp="random")
    # R's curve of censoring takes every cause but 1 for censoring, so exchanging the codes changes its errors.
    yield forest("follic/codes-exchanged", {"train": follic.assign(event=follic["event"] * 2 % 3)}, seed=-1)
    yield forest("pbc-causes/imputed", _held_out("pbc-causes"), na_action="impute", max_subtree=True, block_size=4)
    ties = data("simulated-ties")
    three = ties.assign(event=ties["event"] * (1 + 2 * (np.arange(len(ties)) % 3)))
    yield forest("simulated-ties/three-causes", _held_out(three), cause=[0.5, 0, 2], nodesize=2, samptype="swr")
    yield _as_audits_ask(forest("follic/on-request"), "error", "oob_time_lost")


def _regression_forests() -> Iterator[Case]:
    def forest(name: str, frame: pd.DataFrame, **arguments: Any) -> Case:
        return _case("regression-forest", name, _held_out(frame), **{"ntree": 6} | arguments)

    sales = data("Carseats").rename(columns={"Sales": "y"})
    yield forest("Carseats/default", sales)
    yield forest("Carseats/importance", sales[:150], importance="permute", block_size=2, vimp=True, max_subtree=True)
    # R does not centre the outcome, so here its rounding chooses among splits.
    yield forest("Carseats/large-offset", sales.assign(y=sales["y"] * 1000 + 50_000), nodesize=1, nsplit=0, ntree=3)
    # Those are whole numbers, whose sums are exact. These need R's order of adding too.
    yield forest("Carseats/order-of-sums", sales.assign(y=np.sqrt(sales["y"]) * 1000 + 50_000), nodesize=1, ntree=3)
    # R stops at a variance of 1e-9, whatever the unit.
    yield forest("Carseats/tiny-unit", sales.assign(y=sales["y"] * 1e-5))
    yield forest("Carseats/logical", sales.assign(y=sales["y"] > 8), samptype="swr", ntree=3)
    yield forest("pbc/imputed", data("pbc").rename(columns={"bili": "y"}), na_action="impute", ntree=3)
    yield _as_audits_ask(forest("Carseats/on-request", sales), "mse", "oob_prediction")


def _classification_forests() -> Iterator[Case]:
    forest, iris = partial(_case, "classification-forest", ntree=6), data("iris")
    yield forest("iris/default", _held_out("iris"), ntree=20)
    # R counts a row that was never out of bag as wrong in its class's error, and so shrinks that class's importance.
    yield forest("iris/never-out-of-bag", ntree=5, seed=-1, importance="permute", block_size=1, vimp="anti")
    yield forest("Pima/tied-classes", _held_out("Pima", 4), ntree=4, max_subtree=True)
    yield forest("biopsy/imputed", _held_out("biopsy", 6), na_action="impute", perf_type="brier", ntree=4)
    unused = iris.assign(y=iris["y"].cat.set_categories(["virginica", "none", "setosa", "versicolor"]))
    yield forest("iris/unused-level", _held_out(unused), importance=True, samptype="swr")
    yield _as_audits_ask(forest("Pima/on-request", _held_out("Pima", 4), ntree=4), "error", "oob_label", "new_label")
    # With 66,000 rows of a class on one side, R's squared count passes 32 bits, and it misses the perfect cut.
    x = np.arange(132_000) % 20
    large = {"train": pd.DataFrame({"x": x, "y": pd.Categorical.from_codes(x // 10, pd.Index(["low", "high"]))})}
    stump = Case("", "classification-forest", large, {"ntree": 1, "nodedepth": 1, "nsplit": 0, "bootstrap": "none"})
    yield replace(stump, name="classification-forest/simulated/counts-overflow", wanted=("nodes", "leaf_probability"))


def _imputed_outcomes() -> Iterator[Case]:
    def forest(procedure: str, name: str, frame: pd.DataFrame, **arguments: Any) -> Case:
        """Every fifth value of every column is missing. The one row that lacks all is dropped."""
        rows, columns = np.indices(frame.shape)
        frames = _held_out(frame.mask(((rows + 2 * columns) % 5 == 0) | (rows == 1)), 7)
        return _case(procedure, name, frames, **{"ntree": 6, "na_action": "impute"} | arguments)

    sources = {
        "forest": ("veteran", data("veteran"), {"ntime": 10, "nodesize": 5}),
        "competing-forest": ("follic", data("follic")[::4], {"ntime": 5, "nodesize": 8}),
        "regression-forest": ("Carseats", data("Carseats")[:100].rename(columns={"Sales": "y"}), {}),
        "classification-forest": ("iris", data("iris"), {}),
    }
    for procedure, (name, frame, own) in sources.items():
        # R scores the imputed outcomes, and its draws for them change the trees that are yet to grow.
        yield forest(procedure, f"{name}/missing-outcomes", frame, importance=True, block_size=2, vimp="permute", **own)
        # R's inbag is the sum over the passes.
        yield forest(procedure, f"{name}/three-passes", frame, nimpute=3, importance="permute", **own)


def cases() -> Iterator[Case]:
    yield from _forests()
    yield from _trees()
    yield from _scored_forests()
    wanted: tuple[str, ...] = ("times", "leaves", "error", "oob_mortality", "new_mortality", "new_survival")
    yield as_jobs_ask("forest", "veteran", wanted, ntree=20, samptype="swr", nodesize=3, nsplit=0, ntime=12)
    wanted = ("leaves", "mortality", "risk_by_size")
    yield as_jobs_ask("survival-tree", "GBSG2", wanted, nodesize=30, nodesizes=[1, 5, 30, 400], ntime=0)
    yield from _competing_forests()
    yield from _regression_forests()
    yield from _classification_forests()
    yield from _imputed_outcomes()
    yield from releases.cases()
