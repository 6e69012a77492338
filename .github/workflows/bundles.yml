# Untried: this workflow has passed actionlint but has never run. Only the Linux bundle has been built, by hand.
name: Bundles

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install . pyinstaller
      - run: python installer/build.py
      - name: Analyse the sample
        run: dist/framewitness/framewitness analyze resources/framewitness_resources/samples/synthetic-portrait.mp4
      - uses: actions/upload-artifact@v4
        with:
          name: framewitness-${{ matrix.os }}
          path: |
            dist/*.zip
            dist/*.tar.gz
