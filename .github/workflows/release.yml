# Builds a release's files for a tag, and publishes nothing. docs/releases.md says what has been run.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install
      - run: scripts/package dist
      - uses: actions/upload-artifact@v4
        with:
          name: source
          path: dist/source
      - uses: actions/upload-artifact@v4
        with:
          name: crates
          path: dist/package/*.crate

  wheel:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-14, windows-2022]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: source
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out wheels
          manylinux: "2_28"
      - name: Try the wheel
        run: |
          python -m pip install wheels/*.whl
          any3d devices
          any3d demo --device cpu
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: wheels
