"""An indoor view of a generated dungeon: with and without portals, and in a small and a large one."""

import json
import subprocess
from pathlib import Path

from common import Bench, header, row, timed

RUNS = 25
# Its view runs through doorways into three more.
ROOM = 26
CASES = ((50, "on"), (500, "on"), (500, "off"))


def run(bench: Bench) -> None:
    work, release = bench.work, bench.release
    commands: list[list[str | Path]] = []
    for rooms, portals in CASES:
        folder = work / f"dungeon-{rooms}"
        subprocess.run([release / "examples/bench-dungeon", str(rooms), folder], check=True)
        options = [f"--view=room:{ROOM}", f"--set=wow.portals={portals}", "--jobs=1", "--report=-"]
        commands.append(
            [release / "polykiln", "thumb", folder / "dungeon.wmo", "-o", folder / f"{portals}.png", *options]
        )
    runs = [[timed(*command) for command in commands] for _ in range(RUNS)]
    best = [min(column) for column in zip(*runs, strict=True)]
    jobs = [json.loads(report)["jobs"][0] for _, report in best]

    header("Rooms", "Portals", "Groups visible", "Groups loaded", "ms", "Against 500 with portals")
    for (rooms, portals), (ms, _), job in zip(CASES, best, jobs, strict=True):
        visible, loaded = len(job["stats"]["groups_visible"]), job["stats"]["groups_loaded"]
        row(rooms, portals, visible, f"{loaded} ({loaded / rooms:.1%})", f"{ms:.1f}", f"{ms / best[1][0]:.2f}")
    if len({Path(job["outputs"][0]).read_bytes() for job in jobs}) != 1:
        bench.faults.append("the three pictures of the dungeon differ")
