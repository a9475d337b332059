"""Where the time of a sprite sheet goes: 8 directions of 32 frames of `tiny.x` at 128 pixels, on one thread."""

import json

from common import TINY, Bench, header, row, timed

RUNS = 15


def run(bench: Bench) -> None:
    options = ["--directions=8", "--frames=32", "--size=128", "--jobs=1", "--report=-"]
    whole, report = min(
        timed(bench.program, "sheet", TINY, "-o", bench.work / "sheet.png", *options) for _ in range(RUNS)
    )
    times = json.loads(report)["jobs"][0]["timing_ms"]
    outside = whole - times["raster"] - times["encode"]
    header(
        "Whole process, ms",
        "Drawing",
        "Encoding",
        "Loading",
        "Posing and lighting",
        "Packing and the rest",
        "Outside the first two",
    )
    parts = (
        whole,
        times["raster"],
        times["encode"],
        times["load"],
        times["pose"],
        outside - times["load"] - times["pose"],
    )
    row(*(f"{ms:.1f}" for ms in parts), f"{outside / whole:.1%}")
