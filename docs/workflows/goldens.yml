# Fails when a picture no longer matches its golden. To accept the new pictures, download the artifact and run
# `polykiln accept --from` on it.
name: Goldens
on: [push, pull_request]
permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          lfs: true
          submodules: true
      - uses: ./tools/polykiln
        with:
          command: check
          arguments: --html=out/report.html
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: pictures
          path: out
