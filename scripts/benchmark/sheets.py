"""Where the time of a sprite sheet goes: 8 directions of 32 frames of `tiny.x` at 128 pixels, on one thread."""

import json
from pathlib import Path

from loading import TINY, timed

RUNS = 15


def run(work: Path, release: Path) -> None:
    if not TINY.exists():
        print(f"The sheet needs {TINY}.")
        return
    options = ["--directions=8", "--frames=32", "--size=128", "--jobs=1", "--report=-"]
    whole, report = min(
        timed(release / "polykiln", "sheet", TINY, "-o", work / "sheet.png", *options) for _ in range(RUNS)
    )
    times = json.loads(report)["jobs"][0]["timing_ms"]
    outside = whole - times["raster"] - times["encode"]
    print(
        "| Whole process ms | Rasterizer | Encoding and writing | Loading | Posing, measuring, lighting | The rest | Outside the first two |"
    )
    print("|---|---|---|---|---|---|---|")
    parts = (
        whole,
        times["raster"],
        times["encode"],
        times["load"],
        times["pose"],
        outside - times["load"] - times["pose"],
    )
    print("|", " | ".join(f"{ms:.1f}" for ms in parts), f"| {outside / whole:.1%} |")
