"""Reading text .x files: our parser alone, and `polykiln info` against `assimp info` as whole processes."""

import json
import re
from pathlib import Path

from scenes import Array, knot

from common import TINY, Bench, header, row, timed

RUNS = 15


def write_knot(path: Path, rings: int, sides: int) -> None:
    def rows(values: Array) -> str:
        lines = ("".join(f"{value:.6f};" for value in row) for row in values)
        return f"{len(values)};\n" + ",\n".join(lines) + ";\n"

    mesh = knot(rings, sides)
    faces = f"{len(mesh.triangles)};\n" + ",\n".join(f"3;{a},{b},{c};" for a, b, c in mesh.triangles) + ";\n"
    inner = f"MeshNormals {{\n{rows(mesh.normals)}{faces}}}\nMeshTextureCoords {{\n{rows(mesh.coordinates)}}}\n"
    path.write_text(f"xof 0303txt 0032\nMesh {{\n{rows(mesh.positions)}{faces}{inner}}}\n")


def run(bench: Bench) -> None:
    work, release = bench.work, bench.release
    write_knot(work / "knot.x", 400, 30)
    header("File", "MB", "Parsed at MB/s", "`polykiln info` ms", "`assimp info -r` ms", "Ratio")
    for file in filter(Path.exists, (work / "knot.x", TINY)):
        megabytes, parse_ms = file.stat().st_size / 1e6, float(timed(release / "examples/bench-parse", file)[1])
        commands = ((release / "polykiln", "info", file, "--json"), ("assimp", "info", file, "-r"))
        runs = [[timed(*command) for command in commands] for _ in range(RUNS)]
        (ours, info), (theirs, listing) = (min(column) for column in zip(*runs, strict=True))
        if not re.search(rf"Faces: +{json.loads(info)['triangles']}\b", listing):
            bench.faults.append(f"assimp read another number of faces in {file.name}")
        rate = megabytes / parse_ms * 1e3
        row(file.name, f"{megabytes:.1f}", f"{rate:.0f}", f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}")
