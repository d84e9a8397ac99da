name: Tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        resolution: [highest]
        include:
          - { os: ubuntu-latest, resolution: lowest-direct }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      EMTUI_EVERY_CASE: 1
      UV_RESOLUTION: ${{ matrix.resolution }}
    steps:
      - uses: actions/checkout@v6
      - run: pipx install uv
      - run: uv run --extra test pytest -n auto
      # Each system has its own standard library.
      - run: uv run --group lint mypy
        if: matrix.resolution == 'highest'
