"""The kinds of outcome, each with its record."""
