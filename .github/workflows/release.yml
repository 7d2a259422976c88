name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Linux images, because a program needs a C library as new as its builder's.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, windows-2022, macos-14]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95 && rustup default 1.95
      - run: python -m pip install "maturin>=1.9.4,<2"
      - run: python tools/release.py
      - name: Run a kernel with the wheel
        run: python -m pip install dist/*.whl && python -m warplift test examples/saxpy
      - uses: actions/upload-artifact@v4
        with:
          name: warplift-${{ matrix.runner }}
          path: dist/
