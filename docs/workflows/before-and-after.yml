# Makes a page of the models that a pull request changes. It needs no goldens, and does not fail on a difference.
name: Before and after
on: pull_request
permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          lfs: true
          submodules: true
          path: after
      - uses: actions/checkout@v7
        with:
          lfs: true
          ref: ${{ github.event.pull_request.base.sha }}
          path: before
      - uses: ./after/tools/polykiln
        with:
          plan: before
          out: pictures/before
          arguments: --prune
      # Start from the base commit's pictures and cache, so that only the changed models are rendered again.
      - run: |
          cp -r pictures/before pictures/after
          cp -r "$RUNNER_TEMP/polykiln-cache" after/.polykiln-cache
          polykiln run after --out pictures/after --prune
          polykiln diff pictures/before pictures/after --html before-and-after.html || [ $? = 1 ]
      - uses: actions/upload-artifact@v7
        with:
          name: before-and-after
          path: before-and-after.html
