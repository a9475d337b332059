"""What the parts of the benchmark share."""

import os
import subprocess
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

CORPUS = Path(os.environ.get("POLYKILN_REFERENCE_DATA", "../shared")) / "corpus"
TINY = CORPUS / "x/sdk/tiny/tiny.x"
INN = CORPUS / "wmo/classic/world/wmo/azeroth/buildings/goldshireinn/_goldshireinn.wmo"
SOFTWARE = {"LIBGL_ALWAYS_SOFTWARE": "true", "GALLIUM_DRIVER": "llvmpipe"}


@dataclass
class Bench:
    work: Path
    release: Path
    passes: int
    # Each row of the closing table: the work, the peer, and how we stand.
    summary: list[tuple[str, str, str]] = field(default_factory=list)
    # Why the figures cannot be trusted.
    faults: list[str] = field(default_factory=list)

    @property
    def program(self) -> Path:
        return self.release / "polykiln"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")


def timed(*command: str | Path) -> tuple[float, str]:
    """The wall milliseconds of a whole process, and what it printed."""
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return (time.perf_counter() - start) * 1e3, done.stdout


def peak_megabytes(command: Iterable[str | Path]) -> float:
    """GNU time measures it, since a child of Python would be charged with Python's own."""
    done = subprocess.run(["time", "-f%M", *command], capture_output=True, text=True, check=True)
    return int(done.stderr.split()[-1]) / 1024
