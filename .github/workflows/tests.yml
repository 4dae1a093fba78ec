name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-latest, python: "3.13" }
          - { system: macos-latest, python: "3.12" }
          - { system: windows-latest, python: "3.11" }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip

      - name: Use a plain install, in the system's own encoding
        working-directory: ${{ runner.temp }}
        run: |
          pip install "$GITHUB_WORKSPACE"
          python -X warn_default_encoding "$GITHUB_WORKSPACE/.ci/smoke.py"

      - name: Run the tests
        env:
          CI: "" # Skip the tests whose R or Chromium is missing. .ci/run installs both.
          PYTHONUTF8: "1" # The tests' own files are UTF-8.
        run: |
          pip install --editable ".[test]" mypy
          pytest -n auto --dist loadfile -m "not slow" -ra
          pytest -n auto --dist loadfile -m slow -ra tests/harness
          mypy # It knows which calls this system lacks.
