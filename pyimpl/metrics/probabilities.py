"""Scores of predicted classes and their probabilities, as randomForestSRC defines them.

Rules: docs/internals/forest-analyses.md, "Scores of classes".
"""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyimpl.arrays import Bools, Floats, Ints
from pyimpl.checks import one_of, real_number, require_room
from pyimpl.classifier import as_factor, draw_among
from pyimpl.labels import match_labels
from pyimpl.outcome import as_numbers
from pyimpl.random import RRandom, as_stream


@dataclass(frozen=True, eq=False)
class ClassScores:
    """How well probabilities foretell classes.

    Attributes
    ----------
    auc : float
        Hand and Till's mean AUC over the pairs of classes that have two rows or more each. It is R's `get.auc`.
    brier : float
        The mean of `brier_by_class`. It is R's `get.brier.error(normalized=FALSE)`.
    normalized_brier : float
        The same on a scale where equal probabilities score 1. It is R's `get.brier.error`.
    brier_by_class : Series
        The mean squared gap between a class's probability and whether the row is of that class.
    log_loss : float
        The mean of -log of the true class's probability, which is infinite if one is 0. It is R's `get.logloss`.
    """

    auc: float
    brier: float
    normalized_brier: float
    brier_by_class: "pd.Series[float]"
    log_loss: float


@dataclass(frozen=True, eq=False)
class TwoClassScores:
    """How well probabilities find the rarer of two classes. These are figures of R's `get.imbalanced.performance`.

    Attributes
    ----------
    rare : object
        The rarer class, which counts as positive. Of two equal classes it is the first.
    imbalance_ratio : float
        The size of the other class over the size of this one.
    threshold : float
        The least probability at which a row is called positive.
    sensitivity, specificity, precision, npv, misclassification, f1 : float
        The usual rates of those calls.
    g_mean : float
        The root of sensitivity times specificity.
    pr_auc : float
        The area under precision against recall, with the counts interpolated linearly between thresholds.
    scores : ClassScores
        The scores that any number of classes have.
    """

    rare: Any
    imbalance_ratio: float
    threshold: float
    sensitivity: float
    specificity: float
    precision: float
    npv: float
    misclassification: float
    f1: float
    g_mean: float
    pr_auc: float
    scores: ClassScores


@dataclass(frozen=True, eq=False)
class Confusion:
    """True against predicted classes, among the rows that have both.

    Attributes
    ----------
    counts : DataFrame
        A row for each true class, and a column for each predicted one.
    class_errors : Series
        The share of each true class that is predicted wrongly. It is R's `class.error`, or `get.misclass.error`.
    misclassification : float
        The share of all rows that is.
    """

    counts: pd.DataFrame
    class_errors: "pd.Series[float]"
    misclassification: float


def class_scores(y: Any, probabilities: ArrayLike, *, r_defects: bool = False) -> ClassScores:
    """Compute the AUC, Brier score and log-loss that randomForestSRC prints for a classification forest.

    Parameters
    ----------
    y : array-like of shape (n_rows,)
        The true classes.
    probabilities : array or data frame of shape (n_rows, n_classes)
        A data frame's columns are matched to the classes by name. An array's are in the order of a categorical's
        levels, or else sorted. A row of NaN is left out.
    r_defects : bool, default=False
        Whether to give R's figures. Its AUC counts a row of NaN as ranked wrongly. Its log-loss leaves out the rows
        whose true class has probability 0, and adds a loss of 0 for each level that no row has.

    Returns
    -------
    ClassScores
        The scores.
    """
    one_of("r_defects", r_defects, (True, False))
    levels, classes, shares = _read(y, probabilities)
    known, k = ~np.isnan(shares[:, 0]), len(levels)
    sizes = np.bincount(classes if r_defects else classes[known], minlength=k)
    classes, shares = classes[known], shares[known]
    by_class = pd.DataFrame(((classes[:, np.newaxis] == np.arange(k)) - shares) ** 2, columns=levels).mean()
    with np.errstate(divide="ignore"):
        losses = -np.log(shares[np.arange(len(classes)), classes])
    if r_defects:
        losses = np.append(losses[np.isfinite(losses)], np.zeros(np.sum(sizes == 0)))
    members = {level: shares[classes == level] for level in np.flatnonzero(sizes > 1) if level in classes}
    areas = [
        _pairs_won(members[i][:, i], members[j][:, i]) / (sizes[i] * sizes[j])
        for i, j in itertools.permutations(members, 2)
    ]
    total = float(by_class.sum(skipna=bool(r_defects)))
    return ClassScores(_mean(areas), total / k, total * k / (k - 1), by_class, _mean(losses))


def two_class_scores(
    y: Any, probabilities: ArrayLike, threshold: float | None = None, *, r_defects: bool = False
) -> TwoClassScores:
    """Compute the figures of R's `get.imbalanced.performance`, which take the rarer class as positive.

    Parameters
    ----------
    y : array-like of shape (n_rows,)
        The true classes, of which there must be two.
    probabilities : array or data frame of shape (n_rows, 2)
        As for `class_scores`.
    threshold : float, optional
        The least probability at which a row is called positive. The default is the share of positive rows.
    r_defects : bool, default=False
        As for `class_scores`. R also gives no PR-AUC if any row is NaN.

    Returns
    -------
    TwoClassScores
        The scores.
    """
    levels, classes, shares = _read(y, probabilities)
    if len(levels) != 2:
        raise ValueError(f"y has {len(levels)} classes, and these scores are for two. Use class_scores.")
    sizes = np.bincount(classes, minlength=2)
    rare, known = int(sizes.argmin()), ~np.isnan(shares[:, 0])
    cut = _share(sizes[rare], sizes.sum()) if threshold is None else real_number("threshold", threshold, 0, 1)
    is_rare, risk = classes[known] == rare, shares[known, rare]
    rejected, false_alarms, missed, found = np.bincount(2 * is_rare + (risk >= cut), minlength=4).tolist()
    sensitivity, specificity = _share(found, found + missed), _share(rejected, rejected + false_alarms)
    precision = _share(found, found + false_alarms)
    return TwoClassScores(
        rare=levels.tolist()[rare],
        imbalance_ratio=float(sizes.max() / sizes[rare]) if sizes[rare] else np.inf,
        threshold=cut,
        sensitivity=sensitivity,
        specificity=specificity,
        precision=precision,
        npv=_share(rejected, rejected + missed),
        misclassification=_share(false_alarms + missed, len(risk)),
        f1=_share(2 * precision * sensitivity, precision + sensitivity),
        g_mean=(sensitivity * specificity) ** 0.5,
        pr_auc=np.nan if r_defects and not known.all() else _area_under_precision(is_rare, risk),
        scores=class_scores(y, probabilities, r_defects=r_defects),
    )


def confusion_matrix(y: Any, predicted: Any, *, random_state: int | RRandom | None = None) -> Confusion:
    """Count true against predicted classes, as R's `get.confusion` does.

    Parameters
    ----------
    y : array-like of shape (n_rows,)
        The true classes.
    predicted : array-like of shape (n_rows,) or (n_rows, n_classes)
        The predicted classes, or probabilities as for `class_scores`.
    random_state : int or RRandom, optional
        For the draw that chooses among classes whose probabilities tie.

    Returns
    -------
    Confusion
        The counts and the errors.
    """
    if np.ndim(predicted) == 2:
        levels, classes, shares = _read(y, predicted)
        called = likeliest(shares, as_stream(random_state))
    else:
        truth, labels = as_factor(y), as_factor(pd.Series(predicted)).remove_unused_categories()
        if len(truth) != len(labels):
            raise ValueError(f"y has {len(truth)} rows, but predicted has {len(labels)}. Give one for each.")
        levels = truth.categories.append(labels.categories[match_labels(labels.categories, truth.categories) < 0])
        classes, called = truth.codes.astype(np.int64), np.append(match_labels(labels.categories, levels), -1)
        called = called[labels.codes]
    known, k = (classes >= 0) & (called >= 0), len(levels)
    require_room(k, k, "Give classes, and not measurements.")
    counts = np.bincount(classes[known] * k + called[known], minlength=k * k).reshape(k, k)
    table = pd.DataFrame(counts, levels.rename("observed"), levels.rename("predicted"))
    errors = (table.sum(axis="columns") - counts.diagonal()) / table.sum(axis="columns")
    return Confusion(table, errors, _share(counts.sum() - counts.trace(), counts.sum()))


def likeliest(shares: Floats, stream: RRandom | None) -> Ints:
    """A position among the levels, or -1 for a row of NaN. Only a tie needs the stream."""
    is_best = shares == shares.max(axis=1, keepdims=True)
    codes = np.where(is_best.any(axis=1), is_best.argmax(axis=1), -1)
    if stream and len(tied := np.flatnonzero(is_best.sum(axis=1) > 1)):
        codes[tied] = draw_among(is_best[tied], stream)
    return codes


def _read(y: Any, probabilities: Any) -> tuple["pd.Index[Any]", Ints, Floats]:
    """The levels, and each row's class and probabilities. Rows without a class are dropped."""
    labels, shares = as_factor(y), as_numbers(probabilities, "probabilities")
    levels = labels.categories
    if len(levels) < 2 or shares.shape != (len(labels), len(levels)):
        raise ValueError(
            f"y has {len(labels)} rows and {len(levels)} classes, but the probabilities have shape {shares.shape}. "
            "Give a column for each of two or more classes, and make y a categorical if some class does not occur."
        )
    if isinstance(probabilities, pd.DataFrame) and not isinstance(probabilities.columns, pd.RangeIndex):
        if ((columns := match_labels(levels, probabilities.columns)) < 0).any():
            raise ValueError(f"The probabilities have no column for the class {levels[int(columns.argmin())]!r}.")
        shares = shares[:, columns]
    if np.any((shares < 0) | (shares > 1 + 1e-9)):
        raise ValueError("The probabilities must be from 0 to 1.")
    shares = np.where(np.isnan(shares).any(axis=1, keepdims=True), np.nan, shares)
    return levels, labels.codes[labels.codes >= 0].astype(np.int64), shares[labels.codes >= 0]


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan


def _mean(values: Any) -> float:
    return _share(np.sum(values), len(values))


def _pairs_won(ours: Floats, theirs: Floats) -> float:
    """A tie counts as half."""
    theirs = np.sort(theirs)
    return float(np.sum(np.searchsorted(theirs, ours, "left") + np.searchsorted(theirs, ours, "right")) / 2)


def _area_under_precision(is_positive: Bools, risk: Floats) -> float:
    """Within a run of tied rows, the true positives are a straight line in the rows called, so the area is exact."""
    if is_positive.all() or not is_positive.any():
        return np.nan
    run = np.unique(-risk, return_inverse=True)[1]
    size, found = np.bincount(run), np.bincount(run, is_positive)
    called_before, found_before, slope = np.cumsum(size) - size, np.cumsum(found) - found, found / size
    growth = np.log1p(size / np.maximum(called_before, 1))
    return float(np.sum(slope * (found + (found_before - slope * called_before) * growth)) / found.sum())
