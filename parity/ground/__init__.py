"""The plain records that all else is built on: cases, outputs, tolerances, verdicts and fixtures."""
