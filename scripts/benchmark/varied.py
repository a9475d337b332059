"""Whole processes: 36 varied yaws of `tiny.x`, against a 36-frame turntable that is written as frames."""

from common import TINY, Bench, header, row, timed

RUNS = 15


def run(bench: Bench) -> None:
    varied: list[float] = []
    turntable: list[float] = []
    for _ in range(RUNS):
        varied.append(timed(bench.program, "thumb", TINY, "--vary=yaw=0..360/36", "-o", bench.work / "varied")[0])
        options = ["--frames=36", "--image-format=frames", "-o", f"{bench.work}/frames/"]
        turntable.append(timed(bench.program, "turntable", TINY, *options)[0])
    header("36 varied yaws, ms", "36 frames of a turntable, ms", "Ratio")
    row(f"{min(varied):.1f}", f"{min(turntable):.1f}", f"{min(varied) / min(turntable):.2f}")
