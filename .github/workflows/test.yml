name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  # The goldens are among the tests, so this also shows that every system draws the same pixels.
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable --no-self-update
      - run: cargo test --locked
      - if: failure()
        run: cargo run --locked -- check golden --html goldens.html
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: goldens-${{ matrix.os }}
          path: goldens.html

  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable --no-self-update
      - run: cargo fmt --check
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo install --locked cargo-deny && cargo deny check licenses sources
