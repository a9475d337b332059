"""A loop of thumbnails from Python, against the same loop in Rust, and on two threads."""

import json
import sys
from pathlib import Path

from common import CORPUS, TINY, Bench, header, row, timed

DRIVER = Path(__file__).with_name("python_driver.py")


def models_in(bench: Bench, folder: str) -> list[str]:
    # The excluded file is empty, which is an error.
    arguments = ("--exclude=weapon_medsl.3do", "--report=-", "-o", bench.work / "thumbs")
    # The package makes every path absolute, so both loops get such paths.
    _, report = timed(bench.program, "thumb", (CORPUS / folder).resolve(), *arguments)
    return [job["input"] for job in json.loads(report)["jobs"] if job["status"] == "ok"]


def run(bench: Bench) -> None:
    loops: list[list[str | Path]] = [
        [bench.release / "examples/bench-thumbnails"],
        [sys.executable, DRIVER, "1"],
        [sys.executable, DRIVER, "2"],
    ]
    header("Corpus", "Models", "Rust ms", "Python ms", "Ratio", "Two threads against one")
    for folder in ("ta", "x", "warcraft3"):
        models = models_in(bench, folder)
        passes = [[float(timed(*loop, *models)[1]) for loop in loops] for _ in range(bench.passes)]
        rust, one, two = map(min, zip(*passes, strict=True))
        row(folder, len(models), f"{rust:.0f}", f"{one:.0f}", f"{one / rust:.2f}", f"{one / two:.2f}")

    print()
    header("Cold thumbnail of `tiny.x`", "ms")
    for name, program in {
        "The binary": bench.program,
        "The wheel's": Path(sys.executable).with_name("polykiln"),
    }.items():
        best = min(timed(program, "thumb", TINY, "-o", bench.work / "tiny.png")[0] for _ in range(4 * bench.passes))
        row(name, f"{best:.1f}")
