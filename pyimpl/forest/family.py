"""What a family of outcomes supplies to the forest: its stopping rule, split statistic, leaf value and error.

Samples, candidates, the choice among them, imputation and importance are the same for every family.

docs/internals/randomForestSRC.md says more under "Families".
"""

from typing import NamedTuple, Protocol, Self

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.forest.buffers import Search
from pyimpl.forest.layout import Training
from pyimpl.jit import method


class Criterion(Protocol):
    """A family's part in growing: a named tuple of its outcome and one thread's scratch space, with compiled methods.

    `members` are a node's in-bag rows, ascending unless the family `keeps_draw_order`. `drawn` is the same rows in the
    order that they were drawn, if the family `needs_draw_order`. Otherwise it may be the tree's whole sample.
    """

    @method
    def can_split(self, members: Indices, drawn: Indices, spare: Indices) -> bool:
        """The stopping rule, for a node that is within the limits of size and depth."""

    @method
    def shortlist(self, members: Indices, codes: Indices, values: Indices, is_first: bool, cuts: Indices) -> int:
        """Where every cut of many `values` is a candidate, write those that might be the best, and return how many.

        `every_cut` is always a right answer. `is_first` marks the first such call in a node.
        """

    @method
    def score_splits(
        self, training: Training, members: Indices, drawn: Indices, search: Search, first: int, end: int
    ) -> None:
        """Write the split statistic, or INADMISSIBLE, to `search.score[first:end]`. Later scores may be overwritten.

        Here `members` leaves out the rows that lack the candidates' predictor, and `drawn` does not. Both leave
        out those that lack an outcome.
        """

    @method
    def fill_leaves(self, nodes: Array, members: Indices, values: Floats) -> None:
        """Write the values of each leaf of a grown tree. A node's start and end index `members`."""


class Family(Protocol):
    """The outcome of a training set, and how to split on it."""

    @property
    def order(self) -> Ints:
        """The training rows in the order that the kernels are to hold them."""

    @property
    def width(self) -> int:
        """How many values a leaf predicts."""

    @property
    def outcome_kinds(self) -> tuple[str, ...]:
        """How each column of the outcome is imputed: as a NUMBER, a TIME or a LABEL."""

    def with_outcome(self, outcome: Floats) -> Self:
        """The same family, with its time grid and its labels, for other columns x rows of the outcome."""

    @property
    def keeps_draw_order(self) -> bool:
        """Whether the criterion takes a node's members in the order drawn, and not ascending."""

    @property
    def needs_draw_order(self) -> bool:
        """Whether the criterion takes them in both orders."""

    def criterion(self, training: Training, size: int, is_plain: bool, nsplit: int) -> Criterion:
        """A new one, for samples of `size` rows. `Plan.has_options` says which forests are plain."""


class Scored(NamedTuple):
    """The outcome that an error is measured against, as columns x rows. A row with NaN in `outcome` is left out."""

    outcome: Floats
    observed: Floats  # the same, without the values that R fills in
    order: Ints  # in which the predictions will come
    is_training: bool


class ErrorRate(Protocol):
    """A family's error on some rows."""

    def errors(self, predictions: Floats) -> Floats:
        """Sets x the family's errors, from sets x width x rows. The same rows are NaN in every set."""
