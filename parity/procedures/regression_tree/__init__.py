"""Regression trees."""

from parity.procedures.usage import NUMBER_ROLES, Usage

USAGE = {"regression-tree": Usage("tree on a numeric outcome", NUMBER_ROLES, "prune=deviance", is_model=True)}
