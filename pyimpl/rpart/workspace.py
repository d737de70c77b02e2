"""The arrays in which a tree is grown. They are allocated once, and serve any number of trees."""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Ints
from pyimpl.jit.lanes import aligned_zeros
from pyimpl.rpart.layout import Data, Entries
from pyimpl.rpart.order import Orders
from pyimpl.rpart.scan import Items
from pyimpl.rpart.screen import BIN, SEARCH
from pyimpl.rpart.trees import SPLIT

# A node's rows are the same stretch of every list: in the first predictor's order, in input order, by row number
# (which suits the cache), and then in the order of each presorted predictor.
BY_FIRST, BY_INPUT, BY_ROW, PRESORTED = range(4)

# The state of each node on the path from the root.
_PATH_NODE = np.dtype(
    [
        ("index", np.int64),
        ("sides_used", np.int64),  # before its split was stored
        ("right_start", np.int64),
        ("right_size", np.int64),
        ("bound", np.float64),  # on its complexity
        ("is_kept", np.int64),  # its split is known to outlast the pruning
        ("left_risk", np.float64),  # of the finished left subtree, as are its splits
        ("left_splits", np.int64),
    ]
)


class Workspace(NamedTuple):
    lists: Entries
    scratch: Entries
    side: Array  # by row
    path: Array  # by depth
    search: Array  # one record, for the node in hand
    histograms: Floats  # depths x sides x bins
    top_gain: Floats  # per predictor, if near the best when it was seen; infinite where the screen cannot tell
    orders: Orders
    items: Items
    candidates: Array  # a split for each predictor
    candidate_sides: Array  # predictors x levels
    largest_improvement: Floats  # so far in this tree
    used: Ints  # how many splits and sides the tree buffers hold

    @classmethod
    def allocate(cls, data: Data, size: int, maxdepth: int) -> "Workspace":
        """For samples of `size` rows."""
        p, n = data.values.shape
        n_levels, n_bins = int(data.n_levels.max()), int(data.bin_starts[-1]) + 1 + len(data.joint_parts)
        candidates = np.zeros(p, SPLIT)
        candidates["variable"] = np.arange(p)
        return cls(
            lists=np.empty((PRESORTED + len(data.presorted), size + 3), np.uint64),
            scratch=np.empty(size, np.uint64),
            side=np.empty(n, np.int8),
            path=np.zeros(maxdepth + 1, _PATH_NODE),
            search=np.zeros(1, SEARCH),
            histograms=aligned_zeros((maxdepth + 1, 2, BIN * n_bins)),
            top_gain=np.empty(p),
            orders=Orders.allocate(p, n, size),
            items=Items.allocate(size, n_levels),
            candidates=candidates,
            candidate_sides=np.empty((p, n_levels), np.int8),
            largest_improvement=np.zeros(1),
            used=np.zeros(2, np.int64),
        )
