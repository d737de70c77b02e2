"""Cases for pec's resampling."""

from collections.abc import Iterator
from typing import Any

from parity.ground.case import Case
from parity.procedures.case_inputs import data, seed_of

_FOREST: dict[str, Any] = {"model": "forest", "model_arguments": {"ntree": 10}}
_TREE: dict[str, Any] = {"model": "survival-tree", "model_arguments": {"nodesize": 10}}


def _case(name: str, variant: str, split_method: str, seed: int | None = None, **arguments: Any) -> Case:
    procedure = "pec-cox" if arguments.get("cens_model") == "cox" else "pec"
    label = f"{procedure}/{name}/{variant}"
    arguments["split_method"] = split_method
    return Case(label, procedure, {"train": data(name).dropna()}, arguments, seed or seed_of(label))


def _near_ties() -> Case:
    """Times that are sums of tenths, so that many are equal but for rounding."""
    train = data("veteran")
    train = train.assign(time=train["time"] // 30 * 0.1 + (1 + train["age"] % 3) * 0.1)
    arguments = {"split_method": "none", "cens_model": "cox", "covariates": ["karno"]}
    return Case("pec-cox/veteran/near-ties", "pec-cox", {"train": train}, arguments)


def _of_models(procedure: str, variant: str, split_method: str, models: list[str], **arguments: Any) -> Case:
    label, own = f"{procedure}/veteran/{variant}", [{"ntree": 5} if model == "forest" else {} for model in models]
    arguments |= {"split_method": split_method, "models": models, "model_arguments": own}
    return Case(label, procedure, {"train": data("veteran")}, arguments, seed_of(label))


def cases() -> Iterator[Case]:
    yield _case("cost", "published-2013", "Boot632plus", seed=17, B=11, M=350, sample_kind="Rounding")
    yield _case("veteran", "apparent", "none", **_FOREST)
    yield _case("veteran", "leave-one-out", "loocv", end=500)
    yield _case("veteran", "bootstrap-past-last-time", "BootCv", B=20)
    yield _case("veteran", "forest-cv", "cv5", B=2, **_FOREST)
    yield _case("veteran", "forest-632", "Boot632", B=4, times=[30, 100, 365], start=10, **_FOREST)
    yield _case("GBSG2", "forest-632plus", "Boot632plus", B=4, exact=False, **_FOREST)
    yield _case("simulated-ties", "tree-cv-old-sampler", "cv3", sample_kind="Rounding", **_TREE)
    yield _case("WHAS500", "tree-subsamples", "BootCv", B=3, M=300, times=[30, 365, 1000], exact=False, **_TREE)
    yield _case("pbc", "forest-632plus", "Boot632plus", B=3, cens_model="cox", covariates=["age", "bili"], **_FOREST)
    yield _case("GBSG2", "cv", "cv10", exact=False, end=2000, cens_model="cox", covariates=["tgrade", "horTh"])
    yield _near_ties()
    grid = {"times": [30, 100, 365, 600], "exact": False}
    yield _of_models("pec-models", "cv", "cv3", ["kaplan-meier", "forest", "cox", "forest"], B=2, **grid)
    yield _of_models(
        "pec-models", "632plus-refit", "Boot632plus", ["forest", "cox", "survival-tree"], B=3, ipcw_refit=True, **grid
    )
    weights = {"cens_model": "cox", "covariates": ["karno"]}
    yield _of_models("pec-models", "cox-weights-refit", "BootCv", ["cox"], B=2, ipcw_refit=True, **weights, **grid)
    yield _of_models("pec-cindex", "apparent", "none", ["cox", "forest"], eval_times=[365, 100, 2000])
    yield _of_models(
        "pec-cindex", "632", "Boot632", ["forest", "cox", "forest"], B=3, eval_times=[30, 200], pred_times=[100, 90]
    )
