"""Judges Python's results against R's: cases, engines, verdicts and their views."""
