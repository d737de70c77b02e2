"""The regression tree: its criterion and its estimator."""
