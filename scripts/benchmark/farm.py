"""`run` over 1,000 and 10,000 models: time and memory for each model, two threads against one, and an unchanged rerun."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
from PIL import Image
from scenes import knot

RUNS = 3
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
    peak = folder / "peak.txt"
    command: list[str | Path] = ["time", "-f%M", "-o", peak, program, "run", folder, "--strict", "--quiet"]
    start = time.perf_counter()
    subprocess.run([*command, f"--jobs={threads}", f"--memory={MEMORY}"], check=True)
    return time.perf_counter() - start, int(peak.read_text()) / 1024


def run(work: Path, release: Path) -> None:
    print("| Models | ms a model | Peak MB | Two threads against one | Unchanged rerun, s | First run against rerun |")
    print("|---|---|---|---|---|---|")
    for count in (1_000, 10_000):
        folder = work / f"farm-{count}"
        if not (folder / "polykiln.toml").exists():
            write_project(folder, count)
        cases = ((1, True), (2, True), (2, False))
        runs = [[measured(release / "polykiln", folder, *case) for case in cases] for _ in range(RUNS)]
        (one, _), (two, peak), (again, _) = (min(column) for column in zip(*runs, strict=True))
        print(f"| {count:,} | {two / count * 1e3:.2f} | {peak:.0f} | {one / two:.2f} | {again:.2f} | {two / again:.1f} |")
