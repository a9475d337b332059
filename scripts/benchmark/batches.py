"""polykiln by itself: on two cores against one, on each format's corpus, and at ten times the work."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from loading import write_knot

from common import CORPUS, INN, Bench, header, row, timed

STAGES = ("load", "pose", "raster", "encode")


def best(bench: Bench, *arguments: str | Path) -> tuple[float, list[dict[str, float]]]:
    """The quickest whole run, and the timings of its jobs."""
    whole, report = min(timed(bench.program, *arguments, "--report=-") for _ in range(bench.passes))
    return whole, [job["timing_ms"] for job in json.loads(report)["jobs"] if job["status"] == "ok"]


def cores(bench: Bench) -> None:
    header(
        "View of the inn at 4096 pixels",
        "Frame on one core, ms",
        "On two",
        "Ratio",
        "Whole process, ms",
        "On two",
        "Ratio",
    )
    for view in ("room:5", "three-quarter"):
        arguments = ("thumb", INN, "--size=4096", f"--view={view}", "-o", bench.work / "inn.png")
        # The two take turns, so that a busy spell of the machine slows both.
        passes = [
            [best(replace(bench, passes=1), *arguments, f"--jobs={jobs}") for jobs in (1, 2)]
            for _ in range(2 * bench.passes)
        ]
        (whole_one, [one]), (whole_two, [two]) = (
            min(runs, key=lambda run: run[0]) for runs in zip(*passes, strict=True)
        )
        frame = (f"{one['raster']:.0f}", f"{two['raster']:.0f}", f"{one['raster'] / two['raster']:.2f}")
        ratio = f"{whole_one / whole_two:.2f}"
        row(view, *frame, f"{whole_one:.0f}", f"{whole_two:.0f}", ratio)
        bench.summary.append(
            (f"A 4096 px PNG of the inn ({view}), whole process, two threads", "polykiln on one", ratio)
        )


def formats(bench: Bench) -> None:
    header("Corpus", "Models", "Thumbnails a second", "Load", "Pose", "Draw", "Encode")
    for folder in ("ta", "x", "warcraft3", "wmo", "openbve"):
        # The excluded file is empty, which is an error.
        whole, jobs = best(bench, "thumb", CORPUS / folder, "--exclude=weapon_medsl.3do", "-o", bench.work / "thumbs")
        sums = [sum(job[stage] for job in jobs) for stage in STAGES]
        row(folder, len(jobs), f"{len(jobs) / whole * 1e3:.0f}", *(f"{stage / sum(sums):.0%}" for stage in sums))


def growth(bench: Bench) -> None:
    folder = bench.work / "growth"
    shutil.rmtree(folder, ignore_errors=True)
    for count in (20, 200):
        (folder / str(count)).mkdir(parents=True)
        write_knot(folder / f"{count}.x", 20 * count, 30)
        write_knot(folder / str(count) / "0.x", 100, 10)
        for number in range(1, count):
            shutil.copy(folder / str(count) / "0.x", folder / str(count) / f"{number}.x")
    small = folder / "20/0.x"
    cases: dict[str, list[list[str | Path]]] = {
        "Triangles, from 24,000": [["thumb", folder / f"{count}.x"] for count in (20, 200)],
        "Pixels, from a million": [["thumb", small, f"--size={side}"] for side in (1000, 3162)],
        "Frames, from 36": [["turntable", small, f"--frames={frames}"] for frames in (36, 360)],
        "Files, from 20": [["thumb", folder / str(count)] for count in (20, 200)],
    }
    header("Ten times the", "ms before", "ms after", "Ratio")
    for name, pair in cases.items():
        before, after = (best(bench, *arguments, "--jobs=1", "-o", folder / "out/")[0] for arguments in pair)
        row(name, f"{before:.1f}", f"{after:.1f}", f"{after / before:.1f}")
