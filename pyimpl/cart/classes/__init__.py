"""The classification tree: its criterion and its estimator."""
