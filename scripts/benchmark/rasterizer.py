"""Our rasterizer against Mesa llvmpipe, on the same triangles in the same run."""

import argparse
import os
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scenes import SCENES, VIEWS, Array

# The two pictures must agree this well, over the pixels that either covers.
MOST_MEAN_ERROR = 1.5
MOST_COVERAGE_MISMATCH = 0.001


@dataclass
class Renderer:
    program: Path
    environment: dict[str, str]
    pictures: Path
    version: str = ""

    def run(self, scene: Path, size: int, samples: int, seconds: float) -> list[float]:
        """The best CPU milliseconds of each view."""
        command = [str(part) for part in (self.program, scene, size, samples, seconds, self.pictures)]
        done = subprocess.run(command, env=os.environ | self.environment, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(f"{self.program.name} failed: {done.stderr.strip()}")
        self.version = done.stderr.strip()
        return [float(line.split()[1]) for line in done.stdout.splitlines()]

    def pixels(self) -> Array:
        return np.fromfile(self.pictures, np.uint8).reshape(-1, 4).astype(float)


def disagreement(straight: Array, premultiplied: Array) -> tuple[float, float, float]:
    """Mean colour error, the share of pixels whose coverage differs, and the share covered."""
    covered = (straight[:, 3] > 0) | (premultiplied[:, 3] > 0)
    ours, theirs = straight[covered], premultiplied[covered]
    if not len(ours):
        sys.exit("nothing was drawn")
    error = np.abs(ours[:, :3] * ours[:, 3:] / 255 - theirs[:, :3]).mean()
    return float(error), float((np.abs(ours[:, 3] - theirs[:, 3]) > 16).mean()), float(covered.mean())


def best_time(runs: list[list[float]]) -> float:
    return statistics.mean(min(run[view] for run in runs) for view in range(len(VIEWS)))


def run(options: argparse.Namespace) -> bool:
    """Prints the table, and returns whether the pictures agreed."""
    work = options.work
    ours = Renderer(options.release / "examples/bench-raster", {"RAYON_NUM_THREADS": "1"}, work / "ours.rgba")
    software = {"LIBGL_ALWAYS_SOFTWARE": "true", "GALLIUM_DRIVER": "llvmpipe"}
    peers = [
        Renderer(work / "llvmpipe", software | {"LP_NUM_THREADS": threads}, work / "llvmpipe.rgba")
        for threads in ("0", "2")
    ]
    for name in options.scenes:
        SCENES[name]().write(work / f"{name}.scene")

    print("| Scene | Pixels | Samples | Covers | polykiln ms | llvmpipe ms | Ratio | Mean error | Coverage differs |")
    print("|---|---|---|---|---|---|---|---|---|")
    summary, agreed = [], True
    for samples in (4, 1):
        ratios = []
        for name, size in ((name, size) for name in options.scenes for size in options.sizes):
            job = (work / f"{name}.scene", size, samples, 0.03)
            passes = [[renderer.run(*job) for renderer in (ours, *peers)] for _ in range(options.passes)]
            our_time, *peer_times = (best_time(list(runs)) for runs in zip(*passes, strict=True))
            error, mismatch, covered = disagreement(ours.pixels(), peers[0].pixels())
            agreed &= error <= MOST_MEAN_ERROR and mismatch <= MOST_COVERAGE_MISMATCH
            ratios.append(min(peer_times) / our_time)
            times = f"{our_time:.2f} | {min(peer_times):.2f} | {ratios[-1]:.1f}"
            print(
                f"| {name} | {size} | {samples} | {covered:.0%} | {times} | {error:.2f} | {mismatch:.3%} |", flush=True
            )
        summary.append(f"{samples}x: geometric mean {statistics.geometric_mean(ratios):.2f}, least {min(ratios):.2f}")
    print(f"\nCPU time of llvmpipe, OpenGL {peers[0].version}, over ours.", *summary, sep="\n")
    if not agreed:
        print("The pictures disagree, so these ratios mean nothing.")
    return agreed
