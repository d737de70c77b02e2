"""Makes a case from a user's data and settings, and refuses a bad one before R starts."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.case import Case, checked_seed
from parity.engines import run_pyimpl
from parity.errors import InputError
from parity.explain.inputs import exact_times, matching_columns, times_in
from parity.frames import representative_rows
from parity.options.compare import CLASSIFYING, PROCEDURES
from parity.options.settings import known_settings
from parity.procedures import MODELS
from parity.procedures.outcomes import SURVIVAL
from parity.reading import Cohort, class_cohort, survival_cohort
from parity.reading.names import folded, split_commas
from parity.reading.tables import load
from pyimpl import DataWarning
from pyimpl.arrays import Ints

MOST_ROWS_SHOWN = 1000  # of curves, and of rows predicted afresh
_MOST_LEAF_VALUES = 20_000_000
_NOT_IN_R = ("random_state", "r_defects", "n_jobs", "samp", "min_events")
CHOICES = ("event_value", "predictors", "drop", "factors", "table")
_PEC_TIES = ("tied_predictions_in", "tied_outcome_in", "tied_match_in")
# What each of R's functions can be told. The first convention is the default.
_CONVENTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "concordance": {
        "harrell": ("tau",),
        "uno": ("tau",),
        "randomForestSRC": (),
        "randomForestSRC-uno": (),
        "pec": ("tau", *_PEC_TIES),
    },
    "brier": {"pec": ("start", "end"), "pec-cox": ("start", "end"), "randomForestSRC": ()},
    "forest-brier": {"pec": ("exact",), "randomForestSRC": ()},
}


def argument_names(procedure: str) -> list[str]:
    model = MODELS.get(procedure.removesuffix("-brier"))
    names = [name for name in model.defaults if name not in _NOT_IN_R] if model else []
    if procedure in _CONVENTIONS:
        names += ["convention", *_switches(procedure)]
    if procedure in CLASSIFYING:
        names += ["sample_kind"] if model else ["confidence"]
    return names


def _switches(procedure: str) -> list[str]:
    return list(dict.fromkeys(name for names in _CONVENTIONS[procedure].values() for name in names))


def arguments_for(procedure: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    given = known_settings(settings, argument_names(procedure))
    if given.get("ntime", 0) is None:
        given["ntime"] = 0  # the one argument whose NULL is not its default
    arguments = {name: np.asarray(value).tolist() for name, value in given.items() if value is not None}
    if not (conventions := _CONVENTIONS.get(procedure)):
        return arguments
    asked = arguments.get("convention", next(iter(conventions)))
    if not (convention := {folded(name): name for name in conventions}.get(folded(asked))):
        raise InputError(f"R has no convention {asked!r} for {procedure}. Choose from {', '.join(conventions)}.")
    for name in _switches(procedure):
        if name in arguments and name not in conventions[convention]:
            raise InputError(f"R's function for the convention {convention} takes no {name}. Change either.")
    return arguments | {"convention": convention}


def make_case(
    procedure: str, data: Any, columns: Mapping[str, Any], arguments: dict[str, Any], seed: int, with_incomplete: bool
) -> tuple[Case, Cohort]:
    """Rows with missing predictors stay if R would use them, and `with_incomplete` allows it."""
    if procedure == "brier" and columns.get("survival"):
        table = load(data, columns.get("table")).frame
        survival = matching_columns(list(map(str, table)), columns["survival"])
        columns = {
            **columns,
            "survival": survival,
            "times": columns["times"] if "times" in columns else times_in(survival),
        }
    roles = ("outcome",) if procedure in CLASSIFYING else ("time", "event")
    needed = (*roles, *PROCEDURES[procedure][2])
    if missing := [name for name in needed if columns.get(name) is None]:
        raise InputError(f"{procedure} needs {' and '.join(missing)}.")
    seed = checked_seed(seed)
    if unknown := [name for name in columns if name not in (*needed, *CHOICES)]:
        raise InputError(f"{procedure} takes no {unknown[0]}. Arguments of R's call go in settings.")
    reader: Any = class_cohort if procedure in CLASSIFYING else survival_cohort
    choices = {name: value for name, value in columns.items() if name not in needed}

    def read(**overrides: Any) -> Cohort:
        cohort: Cohort = reader(data, *(columns[role] for role in roles), **choices | overrides)
        return cohort

    name = f"{procedure}/{Path(data).stem if isinstance(data, str | Path) else 'data'}"
    if model := MODELS.get(procedure.removesuffix("-brier")):
        keeps = model.takes_incomplete_rows(model.defaults | arguments)
        cohort = read(keep_incomplete=keeps and with_incomplete, keep_classes=True)
        case = Case(name, procedure, _model_inputs(procedure, cohort.frame, arguments), arguments, int(seed))
    else:
        cohort, inputs = _metric_inputs(procedure, read, columns, arguments.get("convention") == "pec-cox")
        if procedure == "classification-table":
            arguments = arguments | {"positive": inputs["scored"]["y"].cat.categories[-1]}
        if procedure in ("brier", "concordance"):
            times, arguments = exact_times(cohort.frame["time"], inputs.get("times", []), arguments)
            inputs |= {"times": times} if "times" in inputs else {}
        is_cox = arguments.get("convention") == "pec-cox"
        case = Case(name, "brier-cox" if is_cox else procedure, inputs, arguments, int(seed))
    _try_in_pyimpl(case)
    return case, cohort


def shown_rows(frame: pd.DataFrame) -> Ints:
    return representative_rows(frame, MOST_ROWS_SHOWN)


def unexamined(case: Case) -> tuple[str, ...]:
    """The kinds of row that a model's comparison on the user's data does not meet."""
    train = case.data.get("train")
    if train is None or case.procedure.removesuffix("-brier") not in MODELS:
        return ()
    is_incomplete = train.isna().any(axis="columns")
    if case.procedure not in MODELS:
        return ("the score of the incomplete rows, which pec cannot predict",) * ("test" in case.data)
    n_unshown = len(train) - len(shown_rows(train))
    return (
        *[f"{n_unshown:,} of the rows as new rows"] * bool(n_unshown),
        *["rows with missing values"] * (not is_incomplete.any()),
        *["labels that the training rows lack"]
        * bool(len(MODELS[case.procedure].predictors_of(case)[0].select_dtypes("category").columns)),
    )


def _model_inputs(procedure: str, frame: pd.DataFrame, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Cuts can differ and yet part the training rows alike, so the new rows end with mixtures of those."""
    pool = frame.dropna()
    if procedure == "forest-brier":  # pec predicts with R's default, which leaves incomplete rows out
        return {"train": frame} | (
            {"test": pool} if arguments["convention"] == "pec" and len(pool) < len(frame) else {}
        )
    shown = shown_rows(frame)
    own, generator = frame.iloc[shown], np.random.default_rng(0)
    mixed = {name: column.array.take(generator.permutation(len(pool))[: len(own)]) for name, column in pool.items()}
    inputs = {"train": frame, "test": pd.concat([own, pd.DataFrame(mixed)], ignore_index=True)}
    if MODELS[procedure].outcome is not SURVIVAL:
        return inputs
    r = MODELS[procedure].defaults | dict(arguments)
    try:
        n_times = r["ntime"] if np.ndim(r["ntime"]) == 0 and r["ntime"] else len(frame)
        is_large = r.get("ntree", 1) * len(frame) / r["nodesize"] * min(n_times, len(frame)) > _MOST_LEAF_VALUES
    except (TypeError, ZeroDivisionError):  # pyimpl has the words for a bad value
        is_large = False
    return inputs | {"curve_rows": shown + 1} | ({"without_leaf_curves": np.ones(1)} if is_large else {})


def _metric_inputs(procedure: str, read: Any, columns: Mapping[str, Any], is_cox: bool) -> tuple[Cohort, Any]:
    if procedure == "survival-curve":
        cohort = read(predictors=[])
        return cohort, {"scored": cohort.frame}
    role = PROCEDURES[procedure][2][0]
    is_label = role in ("group", "predicted")
    cohort = read(predictors=columns[role], **({"factors": columns[role]} if is_label else {}))
    outcome = ["y"] if role == "predicted" else ["time", "event"]
    values = cohort.frame.drop(columns=outcome)
    if not is_label and len(factors := values.select_dtypes("category").columns):
        raise InputError(f"The {role} must be numbers, but column {factors[0]!r} is a factor. Choose another.")
    if role != "survival":
        if values.shape[1] != 1:
            raise InputError(f"Name one column as the {role}, and not one of the outcome's.")
        scored = cohort.frame[outcome].assign(**{role: values.iloc[:, 0]})
        return cohort, {
            "scored": _with_shared_labels(scored) if role == "predicted" else scored,
            "row_numbers": cohort.rows,
        }
    if is_cox:  # the censoring model is fitted on the other predictors
        asked = columns.get("predictors")
        cohort = read(predictors=asked and [*values, *([asked] if isinstance(asked, str) else asked)])
    survival = cohort.frame[values.columns]
    scored = cohort.frame.drop(columns=values.columns)
    return cohort, {"scored": scored, "survival": survival.to_numpy(np.float64), "times": _times(columns["times"])}


def _with_shared_labels(scored: pd.DataFrame) -> pd.DataFrame:
    """Both columns as text, with the outcome's levels."""
    y, predicted = (scored[name].cat.rename_categories(str) for name in ("y", "predicted"))
    if strays := set(map(str, predicted)) - set(y.cat.categories):
        raise InputError(f"The predicted class {min(strays)!r} is not among the outcome's: {list(y.cat.categories)}.")
    return scored.assign(y=y, predicted=predicted.cat.set_categories(y.cat.categories))


def _times(typed: Any) -> Any:
    try:
        return np.array(split_commas(typed, ()), np.float64)
    except ValueError:
        raise InputError(f"The times must be numbers, such as 90,180,365, and not {typed!r}.") from None


def _try_in_pyimpl(case: Case) -> None:
    try:
        with warnings.catch_warnings(action="ignore", category=DataWarning):
            if case.procedure in MODELS:
                MODELS[case.procedure].fit(case, r_defects=True)
            else:
                run_pyimpl(case)
    except (ValueError, TypeError) as error:
        raise InputError(str(error)) from None
