"""A CASC storage of two million files: opening it, against reading and decompressing its tables once."""

import shutil
from pathlib import Path

from common import Bench, header, peak_megabytes, row, timed

FILES = 2_000_000
MODEL = "world/wmo/pottery.wmo"
RUNS = 3


def run(bench: Bench) -> None:
    tool = bench.release / "examples/bench-casc"
    game = bench.work / "casc"
    timed(tool, "build", game, str(FILES), "golden/samples/wow")
    header("Names from", "Tables ms", "Open ms", "Ratio", "One thumbnail ms", "Peak MB", "Batch of 5 ms")
    listfiles: dict[str, list[Path]] = {"hashes": [], "a listfile": [game / "listfile.csv"]}
    for source, listfile in listfiles.items():
        tables = min(float(timed(tool, "tables", game, *listfile)[1]) for _ in range(RUNS))
        opening = min(float(timed(tool, "open", game, MODEL, *listfile)[1]) for _ in range(RUNS))
        thumb: list[str | Path] = [bench.program, "thumb", "--strict", "-o", bench.work / "casc-out", game / MODEL]
        thumb += [f"--set=wow.listfile={file}" for file in listfile]
        props = [game / f"world/props/{name}.m2" for name in ("pot", "lamp", "table", "wheel")]
        figures = (timed(*thumb)[0], peak_megabytes(thumb), timed(*thumb, *props)[0])
        row(
            source, f"{tables:.0f}", f"{opening:.0f}", f"{opening / tables:.2f}", *(f"{value:.0f}" for value in figures)
        )
    shutil.rmtree(game)
