"""Times polykiln against its peers in one run and prints the ratios. See docs/performance.md."""

import argparse
import sys
from pathlib import Path

import loading
import portals
import rasterizer
import sheets
from scenes import SCENES


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--release", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=["rasterizer", "loading", "portals", "sheets"])
    parser.add_argument("--scenes", nargs="+", choices=list(SCENES), default=list(SCENES))
    parser.add_argument("--sizes", nargs="+", type=int, default=[256, 512, 1024])
    parser.add_argument("--passes", type=int, default=5)
    options = parser.parse_args()
    is_sound = True
    if options.only in (None, "loading"):
        loading.run(options.work, options.release)
        print()
    if options.only in (None, "portals"):
        is_sound &= portals.run(options.work, options.release)
        print()
    if options.only in (None, "sheets"):
        sheets.run(options.work, options.release)
        print()
    if options.only in (None, "rasterizer"):
        is_sound &= rasterizer.run(options)
    return int(not is_sound)


if __name__ == "__main__":
    sys.exit(main())
