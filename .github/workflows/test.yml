name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest  # It comes with Chrome, for the browser tests.
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # A test grades a course that an earlier commit stored.
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - run: make test
        env:
          CHROMIUM: google-chrome

  macos:  # The engine under Seatbelt.
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - run: make .venv/installed
      - run: .venv/bin/mlcourse build
      - run: .venv/bin/pytest tests/test_sandbox.py tests/test_engine_*.py tests/test_any_course.py
