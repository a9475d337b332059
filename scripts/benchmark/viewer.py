"""Whole processes against the viewer F3D on llvmpipe. It has no anti-aliasing here, and we have our default 4x."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

from common import CORPUS, SOFTWARE, TINY, Bench, header, peak_megabytes, row, timed

DRIVER = Path(__file__).with_name("viewer_driver.py")
LEAST_COVERED = 0.002


def shows(picture: Path) -> bool:
    """A failed context or import draws nothing, and does so very quickly."""
    if not picture.exists():
        return False
    return bool((np.asarray(Image.open(picture).convert("RGBA"))[..., 3] > 0).mean() > LEAST_COVERED)


def f3d(out: Path, frames: int, shares: list[list[Path]], threads: int) -> float:
    """The wall milliseconds of a process for each share of the models."""
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    environment, start = os.environ | SOFTWARE | {"LP_NUM_THREADS": str(threads)}, time.perf_counter()
    commands = ([sys.executable, str(DRIVER), str(out), str(frames), *map(str, share)] for share in shares)
    silent = subprocess.DEVNULL
    for process in [subprocess.Popen(command, env=environment, stdout=silent, stderr=silent) for command in commands]:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(120)
        process.kill()
    return (time.perf_counter() - start) * 1e3


def textured_tiny(work: Path) -> Path:
    """F3D reads no DDS, so both get the texture as a PNG."""
    Image.open(TINY.with_name("Tiny_skin.dds")).save(work / "Tiny_skin.png")
    (work / "tiny.x").write_bytes(TINY.read_bytes().replace(b"Tiny_skin.dds", b"Tiny_skin.png"))
    return work / "tiny.x"


def drawn_by_f3d(work: Path) -> list[Path]:
    """The corpus's .x files that F3D can draw. The list is kept, since each needs a process of its own."""
    listed = work / "f3d-draws.txt"
    if not listed.exists():
        models = {path.stem: path for path in sorted((CORPUS / "x").rglob("*.[xX]"))}.values()
        is_drawn = (f3d(work / "f3d", 1, [[model]], 2) and shows(work / f"f3d/{model.stem}-0.png") for model in models)
        listed.write_text(
            "".join(f"{model.relative_to(CORPUS)}\n" for model, drawn in zip(models, is_drawn, strict=True) if drawn)
        )
    return [CORPUS / line for line in listed.read_text().splitlines()]


def run(bench: Bench) -> None:
    work, cores = bench.work, len(os.sched_getaffinity(0))
    tiny, models, out = textured_tiny(work), drawn_by_f3d(work), work / "f3d"
    # Ours, and F3D's frames, shares and numbers of threads to try.
    cases: dict[str, tuple[list[str | Path], int, list[list[Path]], list[int]]] = {
        "Cold thumbnail of `tiny.x`": (["thumb", tiny, "-o", work / "tiny.png"], 1, [[tiny]], [0, cores]),
        "36-frame turntable of it, as APNG": (
            ["turntable", tiny, "--frames=36", "-o", work / "turn.png"],
            36,
            [[tiny]],
            [cores],
        ),
        "The same as GIF": (["turntable", tiny, "--frames=36", "-o", work / "turn.gif"], 36, [[tiny]], [cores]),
        f"Thumbnails of {len(models)} .x files": (
            ["thumb", *models, "-o", work / "x"],
            1,
            [models[i::cores] for i in range(cores)],
            [0],
        ),
    }
    header("Work", "polykiln ms", "Peak MB", "F3D ms", "Ratio")
    for name, (arguments, frames, shares, threads) in cases.items():
        ours, theirs = [], []
        for _ in range(max(2, bench.passes // 2)):
            ours += [timed(bench.program, *arguments)[0] for _ in range(5)]
            theirs += [f3d(out, frames, shares, count) for count in threads]
        if not all(shows(out / f"{model.stem}-{frames - 1}.png") for share in shares for model in share):
            bench.faults.append(f"F3D drew nothing for some of: {name}")
        ratio, peak = min(theirs) / min(ours), peak_megabytes([bench.program, *arguments])
        row(name, f"{min(ours):.1f}", f"{peak:.0f}", f"{min(theirs):.0f}", f"{ratio:.1f}")
        bench.summary.append((name, "F3D 4" + (", a process a core" if len(shares) > 1 else ""), f"{ratio:.1f}"))
