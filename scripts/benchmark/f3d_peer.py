"""Whole processes against the viewer F3D on llvmpipe. It has no effects, except against our studio look."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from common import CORPUS, SOFTWARE, TINY, Bench, header, peak_megabytes, row, timed

DRIVER = Path(__file__).with_name("f3d_driver.py")
LEAST_COVERED = 0.002
DDS_HEADER_BYTES = 128


@dataclass
class Case:
    """One piece of work: our arguments and output's name, and the ways in which F3D may do the same."""

    name: str
    arguments: list[str | Path]
    output: str
    # The models of each F3D process.
    shares: list[list[Path]]
    thread_counts: list[int]
    frames: int = 1
    look: str = "plain"


def shows(picture: Path) -> bool:
    """A failed context or import draws nothing, and does so very quickly."""
    if not picture.exists():
        return False
    return bool((np.asarray(Image.open(picture).convert("RGBA"))[..., 3] > 0).mean() > LEAST_COVERED)


def empty(folder: Path) -> None:
    """Both programs write to an empty folder, since a file system such as ext4 flushes a file that replaces another."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()


def f3d(out: Path, frames: int, shares: list[list[Path]], threads: int, look: str = "plain") -> float:
    """The wall milliseconds of a process for each share of the models."""
    empty(out)
    environment, start = os.environ | SOFTWARE | {"LP_NUM_THREADS": str(threads)}, time.perf_counter()
    commands = ([sys.executable, str(DRIVER), look, str(out), str(frames), *map(str, share)] for share in shares)
    silent = subprocess.DEVNULL
    for process in [subprocess.Popen(command, env=environment, stdout=silent, stderr=silent) for command in commands]:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(120)
        process.kill()
    return (time.perf_counter() - start) * 1e3


def textured_tiny(bench: Bench) -> Path:
    """F3D reads no DDS, so both get the texture as a PNG. The copy must draw as the original does."""
    skin = TINY.with_name("Tiny_skin.dds")
    # Pillow 13.1 reads X8R8G8B8 as three bytes a texel, so only the size comes from its reader.
    texels = skin.read_bytes()[DDS_HEADER_BYTES:]
    Image.frombytes("RGB", Image.open(skin).size, texels, "raw", "BGRX").save(bench.work / "Tiny_skin.png")
    copy = bench.work / "tiny.x"
    copy.write_bytes(TINY.read_bytes().replace(b"Tiny_skin.dds", b"Tiny_skin.png"))
    if thumbnail(bench, copy) != thumbnail(bench, TINY):
        bench.faults.append("The copy of tiny.x with a PNG texture draws differently from the original")
    return copy


def thumbnail(bench: Bench, model: Path) -> bytes:
    """The pixels of the model's default thumbnail."""
    out = bench.work / "thumbnail.png"
    timed(bench.program, "thumb", model, "-o", out)
    return Image.open(out).tobytes()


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
    tiny, models, out = textured_tiny(bench), drawn_by_f3d(work), work / "f3d"
    thumb: list[str | Path] = ["thumb", tiny]
    turntable: list[str | Path] = ["turntable", tiny, "--frames=36"]
    cases = [
        Case("Cold thumbnail of `tiny.x`", thumb, "tiny.png", [[tiny]], [0, cores]),
        Case(
            "The same in the studio look", [*thumb, "--look=studio"], "tiny.png", [[tiny]], [0, cores], look="effects"
        ),
        Case("36-frame turntable of it, as APNG", turntable, "turn.png", [[tiny]], [cores], frames=36),
        Case("The same as GIF", turntable, "turn.gif", [[tiny]], [cores], frames=36),
        Case(
            f"Thumbnails of {len(models)} .x files",
            ["thumb", *models],
            "x",
            [models[i::cores] for i in range(cores)],
            [0],
        ),
    ]
    header("Work", "polykiln ms", "Peak MB", "F3D ms", "Ratio")
    for case in cases:
        measure(bench, case, out)
    compare_webp_sizes(bench, tiny)


def measure(bench: Bench, case: Case, out: Path) -> None:
    ours: list[float] = []
    theirs: list[float] = []
    our_out = bench.work / "ours"
    command: list[str | Path] = [bench.program, *case.arguments, "-o", our_out / case.output]
    for _ in range(max(2, bench.passes // 2)):
        for _ in range(5):
            empty(our_out)
            ours.append(timed(*command)[0])
        theirs += [f3d(out, case.frames, case.shares, count, case.look) for count in case.thread_counts]
    if not all(shows(out / f"{model.stem}-{case.frames - 1}.png") for share in case.shares for model in share):
        bench.faults.append(f"F3D drew nothing for some of: {case.name}")
    ratio = min(theirs) / min(ours)
    peak = peak_megabytes(command)
    row(case.name, f"{min(ours):.1f}", f"{peak:.0f}", f"{min(theirs):.0f}", f"{ratio:.1f}")
    bench.summary.append((case.name, "F3D 4" + (", a process a core" if len(case.shares) > 1 else ""), f"{ratio:.1f}"))


def compare_webp_sizes(bench: Bench, model: Path) -> None:
    """Prints the size of a lossy WebP as a share of the lossless one."""
    out = bench.work / "size.webp"

    def file_bytes(*options: str) -> int:
        timed(bench.program, "thumb", model, "--look=studio", "-o", out, *options)
        return out.stat().st_size

    header("Studio picture of `tiny.x`", "Lossless bytes", "Bytes at quality 80", "Share")
    for name, options in {
        "256 px, transparent": [],
        "512 px, on a gradient": ["--size=512", "--background=4c5462-8a92a0"],
    }.items():
        lossless = file_bytes(*options)
        lossy = file_bytes(*options, "--quality=80")
        row(name, str(lossless), str(lossy), f"{lossy / lossless:.0%}")
