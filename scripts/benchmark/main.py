"""Times polykiln against its peers in one run and prints the ratios. See docs/performance.md."""

import argparse
import sys
from pathlib import Path

import atlas
import batches
import crowded
import dragging
import f3d_peer
import lists
import loading
import portals
import python_package
import rasterizer
import routes
import sheets
import storage
import varied

import farm
from common import CORPUS, Bench, header, row

PARTS = {
    "rasterizer": rasterizer.run,
    "lists": lists.run,
    "f3d": f3d_peer.run,
    "cores": batches.cores,
    "formats": batches.formats,
    "atlas": atlas.run,
    "growth": batches.growth,
    "loading": loading.run,
    "casc": storage.run,
    "portals": portals.run,
    "routes": routes.run,
    "sheets": sheets.run,
    "vary": varied.run,
    "dragging": dragging.run,
    "python": python_package.run,
    "farm": farm.run,
    "crowded": crowded.run,
}
NEED_THE_CORPUS = {"lists", "f3d", "cores", "formats", "atlas", "sheets", "vary", "dragging", "python"}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--release", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--passes", type=int, default=5)
    options = parser.parse_args()
    bench = Bench(options.work, options.release, options.passes)
    for name in options.only:
        print(f"\n## {name}\n")
        if name in NEED_THE_CORPUS and not CORPUS.is_dir():
            print(f"Not run: there is no {CORPUS}.")
        else:
            PARTS[name](bench)
    if bench.summary:
        print("\n## summary\n")
        header("Work", "Peer", "polykiln is faster by")
        for cells in bench.summary:
            row(*cells)
    for fault in bench.faults:
        print(f"These figures mean nothing: {fault}")
    return int(bool(bench.faults))


if __name__ == "__main__":
    sys.exit(main())
