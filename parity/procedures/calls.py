"""A call in a user's script, and what pyimpl does in its place.

A folder's calls.R makes the record, and the CALLS of its calls.py turn each record into a Step.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from parity.ground.case import Array, Case
from parity.ground.output import Axis, Output
from parity.procedures.model import Fitted, Model


class NotCoveredError(Exception):
    """pyimpl cannot repeat the call. The message says why, in words that follow "since"."""


@dataclass(frozen=True)
class Call:
    """`watched` is "package::function", `written` the script's own name for it, and `text` the call as written.

    `state` is the generator's where the call starts to draw. `model` and `made` are keys of fits, and so are
    `models`, for a call that uses several.
    """

    watched: str
    written: str
    text: str
    file: str
    line: int
    versions: Mapping[str, str]
    state: Array
    end_state: Array
    drew: bool
    inputs: Mapping[str, Any] = field(default_factory=dict)
    arguments: Mapping[str, Any] = field(default_factory=dict)
    outputs: Mapping[str, Any] = field(default_factory=dict)
    model: str = ""
    models: tuple[str, ...] = ()
    made: str = ""
    not_covered: str = ""
    not_judged: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    origin: dict[str, Any] = field(default_factory=dict)  # the script's names and seed, from trace/names.R

    @property
    def usual_state(self) -> Array | None:
        """`state` as RRandom takes it, unless the script has chosen another generator than Mersenne-Twister."""
        kind = int(self.state[0])
        return np.append(kind // 10_000 * 10_000 + 403, self.state[1:]) if kind % 100 == 3 else None


@dataclass(frozen=True)
class Step:
    """`expression` is Python, so that the port that we write is the very code that was checked.

    In it, $name stands for one of the call's inputs, $model for the fit that it uses, $X_train for that fit's own
    predictors, $model_1 and so on for its `models`, $stream for the generator, and $r_defects for whether R's defects
    are kept. Other names are the public ones of pyimpl.
    `read(result, model)` gives the outputs. It may draw, and finds the stream as the call did.
    A step that `needs_stream` cannot be repeated if the call drew from another generator.
    """

    expression: str
    read: Callable[[Any, Any], Mapping[str, Any]]
    outputs: Sequence[Output]
    needs_stream: bool = True
    follows_release: bool = False  # of randomForestSRC, whichever the script had
    for_defects: "Step | None" = None  # a quicker step that gives every output in which R has a defect
    end_state: Array | None = None  # where the expression left the stream, once the call has been repeated


def keywords(arguments: Mapping[str, Any], *more: str) -> str:
    """As Python source. repr keeps a user's text as text."""
    return ", ".join([*(f"{name}={value!r}".replace("$", "$$") for name, value in arguments.items()), *more])


def by_model(names: Iterable[str], expressions: Iterable[str]) -> str:
    """A dictionary, as Python source."""
    items = (f"{name!r}: ".replace("$", "$$") + each for name, each in zip(names, expressions, strict=True))
    return f"{{{', '.join(items)}}}"


def outcome_expression(frame: str = "$y", maker: str = "survival_outcome") -> str:
    return f'{maker}({frame}["time"], {frame}["event"])'


def at_times(times: Any) -> Axis:
    return lambda index, outputs: f"time {times[index]:.15g}"


def fit_expression(estimator: type, call: Call, y: str, **changes: Any) -> str:
    """Any input besides X and y is an argument with a value for each row."""
    by_row = (f"{name}=${name}" for name in call.inputs if name not in ("X", "y"))
    listed = keywords({**call.arguments, **changes}, *by_row, "r_defects=$r_defects", "random_state=$stream")
    return f"{estimator.__name__}({listed}).fit($X, {y})"


def fit_reader(model: Model, call: Call) -> Callable[[Any, Any], Mapping[str, Any]]:
    """Reads from a fit, by the model's own readers, the outputs that R's fit held."""
    data = {"train": call.inputs["y"]}
    if "curve_rows" in call.outputs:
        data["curve_rows"] = call.outputs["curve_rows"].astype(int)
    case = Case(call.written, "", data, call.arguments, wanted=tuple(call.outputs))
    return lambda result, _: model.read(Fitted(result, call.inputs["X"], None), case)
