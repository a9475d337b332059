"""Reading text .x files: our parser alone, and `polykiln info` against `assimp info` as whole processes."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from scenes import Array, knot

RUNS = 15
CORPUS = Path(os.environ.get("POLYKILN_REFERENCE_DATA", "../shared")) / "corpus"
TINY = CORPUS / "x/sdk/tiny/tiny.x"


def write_knot(path: Path) -> None:
    def rows(values: Array) -> str:
        lines = ("".join(f"{value:.6f};" for value in row) for row in values)
        return f"{len(values)};\n" + ",\n".join(lines) + ";\n"

    mesh = knot(400, 30)
    faces = f"{len(mesh.triangles)};\n" + ",\n".join(f"3;{a},{b},{c};" for a, b, c in mesh.triangles) + ";\n"
    inner = f"MeshNormals {{\n{rows(mesh.normals)}{faces}}}\nMeshTextureCoords {{\n{rows(mesh.coordinates)}}}\n"
    path.write_text(f"xof 0303txt 0032\nMesh {{\n{rows(mesh.positions)}{faces}{inner}}}\n")


def timed(*command: str | Path) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return (time.perf_counter() - start) * 1e3, done.stdout


def run(work: Path, release: Path) -> None:
    write_knot(work / "knot.x")
    print("| File | MB | Parsed at MB/s | `polykiln info` ms | `assimp info -r` ms | Ratio |")
    print("|---|---|---|---|---|---|")
    for file in filter(Path.exists, (work / "knot.x", TINY)):
        megabytes, parse_ms = file.stat().st_size / 1e6, float(timed(release / "examples/bench-parse", file)[1])
        commands = ((release / "polykiln", "info", file, "--json"), ("assimp", "info", file, "-r"))
        runs = [[timed(*command) for command in commands] for _ in range(RUNS)]
        (ours, info), (theirs, listing) = (min(column) for column in zip(*runs, strict=True))
        if not re.search(rf"Faces: +{json.loads(info)['triangles']}\b", listing):
            sys.exit(f"{file.name}: the two programs read different numbers of faces")
        rate = megabytes / parse_ms * 1e3
        print(f"| {file.name} | {megabytes:.1f} | {rate:.0f} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f} |")
