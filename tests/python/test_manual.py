"""The examples of the manual, and the type stubs."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import REPOSITORY

PAGES = "".join((REPOSITORY / name).read_text() for name in ("README.md", "docs/python.md"))
EXAMPLES = re.findall(r"^```python\n(.*?)^```", PAGES, flags=re.MULTILINE | re.DOTALL)

pytestmark = pytest.mark.usefixtures("samples")


def python(*arguments):
    run = subprocess.run([sys.executable, "-m", *arguments], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_runs(example):
    Path("test_example.py").write_text(example)
    if "def test_" in example:
        python("pytest", "--polykiln-update", "test_example.py")
        python("pytest", "test_example.py")
    else:
        python("test_example")


def test_the_stubs_match_the_module_and_accept_the_examples():
    assert len(EXAMPLES) >= 8
    python("mypy.stubtest", "polykiln")
    Path("examples").mkdir()
    for index, example in enumerate(EXAMPLES):
        Path(f"examples/example{index}.py").write_text(example)
    # With --strict, an ignore that is not needed is an error.
    Path("examples/wrong.py").write_text("import polykiln\npolykiln.open('a', sise=1)  # type: ignore[call-arg]\n")
    python("mypy", "--strict", "examples")
