"""The arrays in which a tree is grown. They are allocated once, and serve any number of trees."""

from typing import NamedTuple

import numpy as np

from pyimpl.arrays import Array, Floats, Indices, Ints
from pyimpl.jit.lanes import padded
from pyimpl.jit.partition import spare_length
from pyimpl.rpart.layout import BY_ROW, Data, Response
from pyimpl.rpart.order import Orders
from pyimpl.rpart.scan import Items
from pyimpl.rpart.screens import SEARCH, Screen
from pyimpl.rpart.trees import SPLIT

# The state of each node on the path from the root.
_PATH_NODE = np.dtype(
    [
        ("index", np.int64),
        ("sides_used", np.int64),  # before its split was stored
        ("branch", np.int64),  # 0 for a left child, and 1 for a right
        ("is_divided", np.int64),  # the screen is ready for its children
        ("right_start", np.int64),
        ("right_size", np.int64),
        ("bound", np.float64),  # on its complexity
        ("is_kept", np.int64),  # its split is known to outlast the pruning
        ("left_risk", np.float64),  # of the finished left subtree, as are its splits
        ("left_splits", np.int64),
    ]
)


class Workspace(NamedTuple):
    lists: Indices
    spare: Indices
    scratch: Floats
    side: Array  # by row
    path: Array  # by depth
    search: Array  # one record, for the node in hand
    screen: Screen
    top_gain: Floats  # per predictor, if near the best when it was seen; infinite where the screen cannot tell
    orders: Orders
    items: Items
    candidates: Array  # a split for each predictor
    candidate_sides: Array  # predictors x levels
    used: Ints  # how many splits and sides the tree buffers hold

    @classmethod
    def allocate(cls, data: Data, response: Response, screen: Screen, orders: Orders, maxdepth: int) -> "Workspace":
        """For samples of the size that `orders` has room for."""
        p, n = data.values.shape
        n_levels, size = int(data.n_levels.max()), orders.entries.shape[1]
        candidates = np.zeros(p, SPLIT)
        candidates["variable"] = np.arange(p)
        return cls(
            lists=np.empty((BY_ROW + len(screen.sorted_rows), padded(size)), np.uint32),
            spare=np.empty(spare_length(size), np.uint32),
            scratch=np.empty(size + 1),
            side=np.empty(n, np.int8),
            path=np.zeros(maxdepth + 1, _PATH_NODE),
            search=np.zeros(1, SEARCH),
            screen=screen,
            top_gain=np.empty(p),
            orders=orders,
            items=Items.allocate(size, n_levels, response.parameters.shape[1]),
            candidates=candidates,
            candidate_sides=np.empty((p, n_levels), np.int8),
            used=np.zeros(2, np.int64),
        )
