name: CI

on:
  push:
  pull_request:
  schedule:
    - cron: "17 4 1 * *" # monthly, to notice when the replication stops reproducing

permissions:
  contents: read

jobs:
  reproduce:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: .ci/run
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            results/ci/*.*
            results/ci/figures
            results/ci/tables
            results/ci/logs
