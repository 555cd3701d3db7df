# These runners have no GPU and no CUDA toolkit, so tests that need either are skipped.
name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-2022]
        torch: ["torch==2.10.*", "torch"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install "${{ matrix.torch }}" numpy scikit-build-core cmake ninja setuptools pytest
      - run: python -m pip install --no-build-isolation --verbose .
      - run: python -m pytest -ra
