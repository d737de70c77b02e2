"""Regression forests."""
