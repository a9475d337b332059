"""One view of an OpenBVE route, and the same view of a route ten times as long."""

import shutil
from pathlib import Path

from common import Bench, header, row, timed

SCENERY = Path("golden/bve/scenery")
BLOCK_METRES = 25
HUTS_PER_BLOCK = 8
KILOMETRES = (10, 100)
# Only the first stop's surroundings are in view.
VIEW = ("--size=1280x720", "--strict", "--jobs=1")


def write_route(folder: Path, kilometres: int) -> Path:
    """Writes a route in which every block has a kind of hut of its own, so that loading too much would show."""
    blocks = kilometres * 1000 // BLOCK_METRES
    lines = ["Texture.Background(0) day.png", "With Structure", ".Rail(0) rail.b3d", ".Ground(0) grass.b3d"]
    for block in range(blocks):
        shutil.copy(SCENERY / "Object/hut.b3d", folder / f"Object/hut{block}.b3d")
        lines.append(f".FreeObj({block}) hut{block}.b3d")
    lines += ["With Track", "0, .Fog 50; 900", "500, .Stop 0"]
    for block in range(blocks):
        huts = (f".FreeObj 0; {block}; {(6 + 5 * hut) * (-1) ** hut}" for hut in range(HUTS_PER_BLOCK))
        lines.append(", ".join([str(block * BLOCK_METRES), *huts]))
    route = folder / f"{kilometres}.csv"
    route.write_text("\n".join(lines))
    return route


def run(bench: Bench) -> None:
    folder = bench.work / "routes"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(SCENERY, folder)

    def milliseconds(*arguments: str | Path) -> float:
        return min(timed(bench.program, *arguments)[0] for _ in range(4 * bench.passes))

    header("Kilometres", "Parsing, ms", "The whole view, ms", "The view without parsing, ms")
    for kilometres in KILOMETRES:
        route = write_route(folder, kilometres)
        # With next to nothing in sight, what is left is reading the route.
        parsing = milliseconds("info", route, "--set=bve.distance=1", "--set=bve.ride=0")
        whole = milliseconds("thumb", route, *VIEW, "-o", folder / f"{kilometres}.png")
        row(kilometres, f"{parsing:.1f}", f"{whole:.1f}", f"{whole - parsing:.1f}")
    if len({(folder / f"{kilometres}.png").read_bytes() for kilometres in KILOMETRES}) != 1:
        bench.faults.append("the two routes gave different pictures")
