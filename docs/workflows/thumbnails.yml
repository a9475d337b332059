# Renders the thumbnails that changed, in four shards, and uploads all thumbnails as one artifact with a gallery page.
name: Thumbnails
on:
  push:
    branches: [main]
permissions:
  contents: read

jobs:
  render:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          lfs: true
          submodules: true
      - uses: ./tools/polykiln
        with:
          shard: ${{ matrix.shard }}/4
          arguments: --prune
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: out
          retention-days: 1

  merge:
    needs: render
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          lfs: true
          submodules: true
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - uses: ./tools/polykiln
        with:
          command: ""
      - run: polykiln merge --out out --html out/index.html --from shards/*
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: thumbnails
          path: out
