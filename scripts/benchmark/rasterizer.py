"""Our rasterizer against Mesa llvmpipe, on the same triangles in the same run."""

import os
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scenes import SCENES, Array

from common import SOFTWARE, Bench, header, row

SIZES = (256, 512, 1024)
# The two pictures must agree this well, over the pixels that either covers.
MOST_MEAN_ERROR = 1.5
MOST_COVERAGE_MISMATCH = 0.001


@dataclass
class Renderer:
    program: Path
    environment: dict[str, str]
    pictures: Path
    version: str = ""
    printed: str = ""

    def run(self, scene: Path, size: int, samples: int, *more: str | Path) -> list[float]:
        """The best CPU milliseconds of each view."""
        command = [str(part) for part in (self.program, scene, size, samples, 0.03, self.pictures, *more)]
        done = subprocess.run(command, env=os.environ | self.environment, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(f"{self.program.name} failed: {done.stderr.strip()}")
        self.version, self.printed = done.stderr.strip(), done.stdout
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
    return statistics.mean(min(run[view] for run in runs) for view in range(len(runs[0])))


def renderers(bench: Bench, example: str, peer: str) -> list[Renderer]:
    """Ours on one thread, and llvmpipe with no workers and with two."""
    ours = Renderer(bench.release / "examples" / example, {"RAYON_NUM_THREADS": "1"}, bench.work / "ours.rgba")
    settings = (SOFTWARE | {"LP_NUM_THREADS": threads} for threads in ("0", "2"))
    return [ours, *(Renderer(bench.work / peer, environment, bench.work / "llvmpipe.rgba") for environment in settings)]


def run(bench: Bench) -> None:
    ours, *peers = renderers(bench, "bench-raster", "llvmpipe")
    for name, scene in SCENES.items():
        scene().write(bench.work / f"{name}.scene")
    header(
        "Scene", "Pixels", "Samples", "Covers", "polykiln ms", "llvmpipe ms", "Ratio", "Mean error", "Coverage differs"
    )
    for samples, words in ((4, "4x MSAA"), (1, "no anti-aliasing")):
        ratios = []
        for name, size in ((name, size) for name in SCENES for size in SIZES):
            job = (bench.work / f"{name}.scene", size, samples)
            passes = [[renderer.run(*job) for renderer in (ours, *peers)] for _ in range(bench.passes)]
            our_time, *peer_times = (best_time(list(runs)) for runs in zip(*passes, strict=True))
            error, mismatch, covered = disagreement(ours.pixels(), peers[0].pixels())
            if error > MOST_MEAN_ERROR or mismatch > MOST_COVERAGE_MISMATCH:
                bench.faults.append(f"llvmpipe drew another picture of {name} at {size}")
            ratios.append(min(peer_times) / our_time)
            times = (f"{our_time:.2f}", f"{min(peer_times):.2f}", f"{ratios[-1]:.1f}")
            row(name, size, samples, f"{covered:.0%}", *times, f"{error:.2f}", f"{mismatch:.3%}")
        result = f"{statistics.geometric_mean(ratios):.2f}, and at least {min(ratios):.1f}"
        bench.summary.append((f"{len(SCENES)} scenes at three sizes, {words}", f"llvmpipe, {peers[0].version}", result))
