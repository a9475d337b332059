"""`run` over 1,000 and 10,000 models: time and memory for each model, two threads against one, and an unchanged rerun."""

import os
import shutil
import time
from pathlib import Path

import numpy as np
from PIL import Image
from scenes import knot

from common import Bench, header, peak_megabytes, row

RUNS = 2
# Both plans have more textures than fit this, as a real archive has.
MEMORY = "128M"


def write_project(folder: Path, count: int) -> None:
    """Knots of 1,200 triangles as B3D, in folders of 100. Each has a texture of its own, and one that its folder shares."""
    mesh = knot(60, 10)
    lines = [f"Vertex {x:.3f}, {y:.3f}, {z:.3f}" for x, y, z in mesh.positions]
    lines += [f"Face2 {a}, {b}, {c}" for a, b, c in mesh.triangles]
    lines += [f"Coordinates {i}, {u:.3f}, {v:.3f}" for i, (u, v) in enumerate(mesh.coordinates)]
    x, y = np.meshgrid(np.arange(256), np.arange(256))
    for number in range(count):
        home = folder / "models" / str(number // 100)
        home.mkdir(parents=True, exist_ok=True)
        shade = ((x ^ y) + number) % 256
        for name in (str(number), "shared") if number % 100 == 0 else (str(number),):
            Image.fromarray(np.dstack([shade, x, y]).astype(np.uint8)).save(home / f"{name}.png", compress_level=1)
        parts = ["[MeshBuilder]", *lines, f"Load {number}.png", "[MeshBuilder]", "Cube 0.2", "Load shared.png"]
        (home / f"{number}.b3d").write_text("\n".join(parts))
    (folder / "polykiln.toml").write_text("[[job]]\ninputs = 'models'\n")


def measured(program: Path, folder: Path, threads: int, is_first: bool) -> tuple[float, float]:
    """Seconds, and the peak of resident memory in MB."""
    for name in ("out", ".polykiln-cache") if is_first else ():
        shutil.rmtree(folder / name, ignore_errors=True)
    os.sync()
    start = time.perf_counter()
    peak = peak_megabytes([program, "run", folder, "--strict", "--quiet", f"--jobs={threads}", f"--memory={MEMORY}"])
    return time.perf_counter() - start, peak


def run(bench: Bench) -> None:
    header(
        "Models", "ms a model", "Peak MB", "Two threads against one", "Unchanged rerun, s", "First run against rerun"
    )
    for count in (1_000, 10_000):
        folder = bench.work / f"farm-{count}"
        if not (folder / "polykiln.toml").exists():
            write_project(folder, count)
        cases = ((1, True), (2, True), (2, False))
        runs = [[measured(bench.program, folder, *case) for case in cases] for _ in range(RUNS)]
        (one, _), (two, peak), (again, _) = (min(column) for column in zip(*runs, strict=True))
        row(
            f"{count:,}",
            f"{two / count * 1e3:.2f}",
            f"{peak:.0f}",
            f"{one / two:.2f}",
            f"{again:.2f}",
            f"{two / again:.1f}",
        )
