# Expects r-parity's wheel in the repository: pip wheel --no-deps -w vendor PATH/TO/r-parity
name: tests

on:
  push:
  pull_request:
  schedule:
    - cron: "0 5 * * 1"

permissions:
  contents: read

jobs:
  recorded: # needs no R
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install vendor/r_parity-*.whl -e ".[test]"
      - run: pytest

  live: # once a week: is each fixture still what R gives?
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/r-parity/r-*
          key: r-${{ runner.os }}-${{ hashFiles('pyproject.toml') }}
      - run: pip install vendor/r_parity-*.whl -e ".[test]"
      - run: pytest --parity-live
