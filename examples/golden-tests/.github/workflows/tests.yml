# Expects r-parity's wheel in the repository: pip wheel --no-deps -w vendor PATH/TO/r-parity
name: tests

on:
  push:
  pull_request:
  schedule:
    - cron: "0 5 * * 1"

permissions:
  contents: read

env:
  NUMBA_CACHE_DIR: ${{ github.workspace }}/.kernels

jobs:
  recorded: # needs no R
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # pyimpl's compiled kernels. A runner with another processor adds its own, so each run saves the folder anew.
      - uses: actions/cache@v4
        with:
          path: .kernels
          key: kernels-${{ hashFiles('vendor/*.whl') }}-${{ github.job }}-${{ github.run_id }}
          restore-keys: kernels-${{ hashFiles('vendor/*.whl') }}-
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
      - uses: actions/cache@v4
        with:
          path: .kernels
          key: kernels-${{ hashFiles('vendor/*.whl') }}-${{ github.job }}-${{ github.run_id }}
          restore-keys: kernels-${{ hashFiles('vendor/*.whl') }}-
      - run: pip install vendor/r_parity-*.whl -e ".[test]"
      - run: pytest --parity-live
