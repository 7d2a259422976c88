name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95 --component clippy,rustfmt && rustup default 1.95
      - run: .ci/run

  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-22.04-arm, windows-2022, macos-14]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      # Tests compare files with what is generated, so their line endings must stay as they are.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - if: runner.os == 'Linux'
        run: . tools/debian-packages && install_packages clang
      - run: rustup toolchain install 1.95 && rustup default 1.95
      - run: cargo test --locked --workspace --exclude warplift-python --no-fail-fast
