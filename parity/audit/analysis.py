"""The data and the scripts that a claims file describes."""

import itertools
import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast

import pandas as pd
from pydantic import Field, model_validator

from parity import datasets
from parity.audit.claim import Entry
from parity.audit.limits import FEWEST_SEEDS, LARGEST_SETTING, MOST_REPEATS, MOST_SEEDS
from parity.errors import InputError
from parity.ground.case import LARGEST_SEED
from parity.ground.settings import known_settings
from parity.procedures.model import OutcomeKind
from parity.procedures.outcomes.classes import CLASSES
from parity.procedures.outcomes.survival import SURVIVAL
from parity.procedures.pec.procedure import RESAMPLED
from parity.procedures.registry import BY_NAME, MODELS
from parity.reading import Cohort, find_column, read_table
from pyimpl.forest.releases import release_named
from pyimpl.metrics import BRIER_CONVENTIONS, CONCORDANCE_CONVENTIONS
from pyimpl.outcome import as_numbers

_REPEATS = ("ntree", "iter", "nsplit", "folds")
ROUNDINGS: dict[str, Callable[[float], int]] = {"down": math.floor, "nearest": round, "up": math.ceil}

Setting = bool | int | float | str | list[int | float]


class Data(Entry):
    """A `file` beside the claims file, or the `name` of a shipped data set."""

    file: str | None = None
    name: str | None = None
    table: str | None = None
    time: str | None = None
    event: str | None = None
    outcome: str | None = None
    above: float | None = None
    event_value: int | str | list[int | str] | None = None
    predictors: list[str] | None = None
    drop: list[str] | None = None
    factors: list[str] | None = None
    complete_rows: bool = False

    @model_validator(mode="after")
    def _has_an_outcome(self) -> Self:
        if self.file and self.name:
            raise ValueError("Give either file or name.")
        if bool(self.time) != bool(self.event) or bool(self.time) == bool(self.outcome):
            raise ValueError("Name the columns: either time and event, or outcome.")
        if self.above is not None and not self.outcome:
            raise ValueError("above turns a measured outcome into two classes, so it needs outcome.")
        return self

    def read(self, source: Path | pd.DataFrame | None, kind: OutcomeKind) -> Cohort:
        """As in R, incomplete rows stay until a model leaves them out."""
        table = datasets.load(str(self.name)) if source is None else source
        choices = self.model_dump(include={"table", "event_value", "predictors", "drop", "factors"}, exclude_none=True)
        choices["keep_incomplete"] = not self.complete_rows
        if self.above is not None:
            table = table.copy() if isinstance(table, pd.DataFrame) else read_table(table, self.table)
            column = find_column(table, str(self.outcome))
            measured = pd.Series(as_numbers(table[column].to_numpy(), f"Column {column!r}"), table.index)
            table[column] = (measured > self.above).map({True: "yes", False: "no"}).where(measured.notna())
        return kind.cohort(table, *(getattr(self, role) for role in kind.roles), **choices)

    def fits(self, kind: OutcomeKind) -> bool:
        return all(getattr(self, role) for role in kind.roles) and (self.above is None or kind is CLASSES)


class _Step(Entry):
    """Claims refer to a step by its `name`."""

    name: str | None = None


class Seed(_Step):
    do: Literal["seed"]
    seed: int = Field(ge=-LARGEST_SEED, le=LARGEST_SEED)


class Split(_Step):
    """`sample(n, size)` picks the `drawn` set, in the order drawn. By default, a share of n is rounded down."""

    do: Literal["split"]
    size: int | None = Field(None, gt=0)
    share: str | None = Field(None, pattern=r"^(0?\.[0-9]{1,9}|[0-9]{1,9}/[1-9][0-9]{0,8})$")
    rounding: Literal["down", "nearest", "up"] = "down"
    drawn: Literal["train", "test"] = "train"

    @model_validator(mode="after")
    def _has_one_size(self) -> Self:
        if (self.size is None) == (self.share is None):
            raise ValueError('Give either size, a number of rows, or share, such as "2/3".')
        return self

    def rows_drawn(self, n: int) -> int:
        size = self.size or ROUNDINGS[self.rounding](n * float(Fraction(str(self.share))))
        if not 0 < size < n:
            raise InputError(f"A split cannot draw {size:,} of the {n:,} rows. Draw at least one, and leave one.")
        return size


class _WithModel(_Step):
    model: str
    settings: dict[str, Setting] = Field(default_factory=dict)

    def arguments(self) -> dict[str, Any]:
        arguments = (
            BY_NAME[self.model].arguments_for(self.settings)
            if self.model in MODELS
            else known_settings(self.settings, ())
        )
        if refused := {"sample_kind", "prune"} & set(arguments):
            raise InputError(f"{refused.pop()} is no setting here. Both sample kinds are tried, and pruning is a step.")
        return arguments

    @model_validator(mode="after")
    def _has_known_settings(self) -> Self:
        try:
            arguments = self.arguments()
        except InputError as error:
            raise ValueError(str(error)) from None
        for name, value in arguments.items():
            largest = MOST_REPEATS if name in _REPEATS else LARGEST_SETTING
            if isinstance(value, int | float) and abs(value) > largest:
                raise ValueError(f"The setting {name} may be up to {largest:,} in a claims file. Lower it.")
        return self


class Fit(_WithModel):
    do: Literal["fit"]
    model: Literal[tuple(MODELS)]  # type: ignore[valid-type]

    @property
    def is_random(self) -> bool:
        return MODELS[self.model].is_random(MODELS[self.model].defaults | self.arguments())


class CrossValidate(_Step):
    do: Literal["cross_validate"]
    method: Literal["misclass", "deviance"] = "misclass"


class Prune(_Step):
    """Without `best`, to the smallest size with the least loss in the last cross-validation."""

    do: Literal["prune"]
    method: Literal["misclass", "deviance"] = "misclass"
    best: int | None = Field(None, gt=0, le=LARGEST_SETTING)


class MinimalDepth(_Step):
    do: Literal["minimal_depth"]


class Predict(_Step):
    do: Literal["predict"]
    on: Literal["train", "test", "oob"]


class Score(_Step):
    """The figures of the outcome's kind, such as the C-index or the classification table."""

    do: Literal["score"]
    convention: Literal[tuple(CONCORDANCE_CONVENTIONS)] = "harrell"  # type: ignore[valid-type]


class Brier(_Step):
    do: Literal["brier"]
    convention: Literal[tuple(BRIER_CONVENTIONS)] = "pec"  # type: ignore[valid-type]
    horizon: float | None = Field(None, gt=0)


class Pec(_WithModel):
    """One whole call of pec on all rows, fit included."""

    do: Literal["pec"]
    model: Literal[tuple(RESAMPLED)]  # type: ignore[valid-type]
    split_method: str = Field("none", max_length=30)
    B: int | None = Field(None, gt=0, le=MOST_REPEATS)
    M: int | None = Field(None, gt=0, le=LARGEST_SETTING)
    covariates: list[str] | None = None
    exact: bool = True
    horizon: float | None = Field(None, gt=0)


Step = Annotated[
    Seed | Split | Fit | CrossValidate | Prune | MinimalDepth | Predict | Score | Brier | Pec, Field(discriminator="do")
]


class Analysis(Entry):
    name: str
    steps: list[Step] = Field(min_length=1, max_length=200)
    year: int | None = Field(None, ge=1990, le=2100)
    seeds: int | None = Field(None, ge=FEWEST_SEEDS, le=MOST_SEEDS)
    version: str | None = None
    openmp: bool | None = None

    @property
    def forests(self) -> list[Any]:
        """The steps whose model differs between releases of randomForestSRC."""
        with_model = (step for step in self.steps if isinstance(step, Fit | Pec) and step.model in MODELS)
        return [step for step in with_model if "version" in MODELS[step.model].defaults]

    def under(self, build: Mapping[str, Any]) -> Self:
        """With these arguments for each forest that does not state its own."""
        forests, stated = self.forests, cast(list[Any], self.steps)
        steps = [
            step.model_copy(update={"settings": dict(build) | step.settings}) if step in forests else step
            for step in stated
        ]
        return self.model_copy(update={"steps": steps})

    @model_validator(mode="after")
    def _has_a_known_version(self) -> Self:
        if self.version is None and self.openmp is not None:
            raise ValueError("openmp chooses between two builds of one release, so it needs version.")
        if self.version is not None:
            release_named(self.version)
            if not self.forests:
                raise ValueError("version is that of randomForestSRC, and is followed only for survival forests.")
        return self

    @property
    def is_seeded(self) -> bool:
        """A fit that does not depend on the seed may come before the seed."""
        drawing = (step for step in self.steps if not (isinstance(step, Fit) and not step.is_random))
        return any(step.do == "seed" for step in itertools.islice(drawing, 1))

    @model_validator(mode="after")
    def _in_a_possible_order(self) -> Self:
        names = [step.name for step in self.steps if step.name]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"Two steps are named {twice[0]!r}. Rename one.")
        for place, step in enumerate(self.steps):
            if need := _unmet_need(step, self.steps[:place]):
                raise ValueError(f"Step {place + 1} ({step.do}) needs {need}.")
            if isinstance(step, CrossValidate | Prune):
                own = MODELS[cast(Fit, self.steps[last_of(self.steps[:place], "fit")]).model].step_defaults
                self.steps[place] = step.model_copy(
                    update={name: own[name] for name in own.keys() - step.model_fields_set}
                )
        return self


def last_of(steps: list[Any], *kinds: str) -> int:
    """The place of the last such step, or -1."""
    return max((place for place, step in enumerate(steps) if step.do in kinds), default=-1)


def predicts_out_of_bag(model: str) -> bool:
    """A single tree's procedure lists the forest's outputs, so it is the estimator that is asked."""
    return hasattr(MODELS[model].estimator, "inbag_")


def _unmet_need(step: Any, earlier: list[Any]) -> str:
    fit, split = last_of(earlier, "fit"), last_of(earlier, "split")
    model = earlier[fit].model if fit > split else None
    can_do = model and step.do in MODELS[model].steps
    needs = {
        "cross_validate": ("a tree fitted before it", can_do),
        "prune": ("a tree fitted before it", can_do),
        "minimal_depth": ("a forest fitted before it", can_do),
        "predict": ("a model fitted before it, and after any split", model),
        "score": ("a predict step before it", last_of(earlier, "predict") > max(fit, split)),
        "brier": (
            "a survival model's predict step",
            last_of(earlier, "predict") > fit and model in MODELS and MODELS[model].outcome is SURVIVAL,
        ),
        "pec": ("to come first, or straight after a seed", not earlier or earlier[-1].do == "seed"),
    }
    need, is_met = needs.get(step.do, ("", True))
    if not is_met:
        return need
    if step.do == "prune" and not step.best and last_of(earlier, "cross_validate") < fit:
        return "best, or a cross_validate step before it"
    if step.do == "predict" and step.on == "test" and split < 0:
        return "a split before it"
    if step.do == "predict" and step.on == "oob" and not predicts_out_of_bag(str(model)):
        return "a forest, to predict out of bag"
    return "a seed between it and pec" if earlier and earlier[-1].do == "pec" and step.do != "seed" else ""
