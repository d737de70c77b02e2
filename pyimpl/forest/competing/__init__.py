"""Forests for competing risks."""
