name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: bash .ci/run

  # The README's first command, on the newest Python. pip may not compile any dependency.
  newest-python:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.x"
          check-latest: true
      - run: pip install --only-binary=":all:" -e .
      - run: clusterbench run configs/table2.yaml

  tables:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      # UCI has outages, so its files are kept between runs.
      - uses: actions/cache@v6
        with:
          path: data/uci
          key: uci-${{ hashFiles('clusterbench/datasets/catalogue.py') }}
      - run: pip install .
      - run: clusterbench reproduce --out regenerated
      - run: clusterbench reproduce --check
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: tables-and-figures
          path: regenerated
