"""Thumbnails of 2,000 and of 20,000 M2 files in one folder, where each must guess its skin among all the others."""

import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from common import Bench, header, peak_megabytes, row

RUNS = 3
# Both folders have more textures than fit this, as a game has.
MEMORY = "64M"
# The end of each file's name, and the sample that it is a copy of.
FILES = {
    ".m2": Path("golden/wow/models/m2-likely-skin.m2"),
    "00.skin": Path("golden/wow/models/m2-likely-skin00.skin"),
    "Skin.blp": Path("golden/samples/wow/pottery/brick.blp"),
}


@dataclass(order=True)
class Cost:
    seconds: float
    peak_megabytes: float


def write_folder(folder: Path, count: int) -> None:
    folder.mkdir(parents=True)
    shutil.copy("golden/wow/models/Letter.blp", folder)
    for ending, sample in FILES.items():
        first = shutil.copy(sample, folder / f"creature00000{ending}")
        for number in range(1, count):
            os.link(first, folder / f"creature{number:05}{ending}")


def measured(bench: Bench, folder: Path, threads: int) -> Cost:
    out = bench.work / "crowded-out"
    shutil.rmtree(out, ignore_errors=True)
    os.sync()
    start = time.perf_counter()
    options = ["--strict", "--allow=guess", "--quiet", f"--jobs={threads}", f"--memory={MEMORY}"]
    peak = peak_megabytes([bench.program, "thumb", folder, "-o", out, *options])
    return Cost(time.perf_counter() - start, peak)


def run(bench: Bench) -> None:
    header("Models in one folder", "Seconds", "Against 2,000", "Peak MB", "Two threads against one")
    first: Cost | None = None
    for count in (2_000, 20_000):
        folder = bench.work / f"crowded-{count}"
        if not folder.exists():
            write_folder(folder, count)
        two = min(measured(bench, folder, 2) for _ in range(RUNS))
        one = measured(bench, folder, 1)
        first = first or two
        row(
            f"{count:,}",
            f"{two.seconds:.2f}",
            f"{two.seconds / first.seconds:.1f}",
            f"{two.peak_megabytes:.0f}",
            f"{one.seconds / two.seconds:.2f}",
        )
