"""Times polykiln against its peers in one run and prints the ratios. See docs/performance.md."""

import argparse
import sys
from pathlib import Path

import loading
import rasterizer
from scenes import SCENES


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--release", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=["rasterizer", "loading"])
    parser.add_argument("--scenes", nargs="+", choices=list(SCENES), default=list(SCENES))
    parser.add_argument("--sizes", nargs="+", type=int, default=[256, 512, 1024])
    parser.add_argument("--passes", type=int, default=5)
    options = parser.parse_args()
    if options.only != "rasterizer":
        loading.run(options.work, options.release)
        print()
    return int(options.only != "loading" and not rasterizer.run(options))


if __name__ == "__main__":
    sys.exit(main())
