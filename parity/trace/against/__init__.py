"""Compares the calls of a user's Python script with those of their R script."""
