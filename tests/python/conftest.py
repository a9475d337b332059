"""Tests of the installed wheel. `scripts/try-wheel` runs them."""

import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

pytest_plugins = ["pytester"]

REPOSITORY = Path(__file__).parents[2]
COMMAND = shutil.which("polykiln", path=sysconfig.get_path("scripts"))
MODELS = [
    "ta/objects3d/stoker.3do",
    "x/koi.x",
    "wc3/brazier.mdl",
    "wow/world/wmo/pottery.wmo",
    "wow/world/props/pot.m2",
    "bve/halt.animated",
]
UNIT, KOI, BRAZIER = MODELS[:3]
CUBE = "[MeshBuilder]\nCube 1\nColor 255,0,0"


@pytest.fixture
def samples(tmp_path, monkeypatch):
    """Makes the working folder one that holds the sample models."""
    for folder in ("ta", "x", "wc3", "wow", "bve"):
        shutil.copytree(REPOSITORY / "golden/samples" / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def command(*arguments, exits=0):
    """Runs the wheel's command, and returns its standard output."""
    run = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, check=False)
    assert run.returncode == exits, run.stderr
    return run.stdout


def files_in(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
