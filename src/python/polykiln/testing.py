"""A pytest plugin that holds pictures to goldens. pytest loads it when polykiln is installed."""

import re
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import pytest

from ._native import GoldenFile, Picture

if TYPE_CHECKING:
    from ._native import _PictureSource

__all__ = ["Golden"]

_UPDATE_FLAG = "--polykiln-update"
_UNSAFE_IN_FILE_NAMES = re.compile(r'[\x00-\x1f%/\\:*?"<>|]')
_UPDATED_PROPERTY = "polykiln_updated"


class Golden:
    """The type of the fixture `polykiln_golden`."""

    def __init__(self, request: pytest.FixtureRequest) -> None:
        self._request = request
        self._used: set[Path] = set()

    def __call__(
        self,
        picture: "_PictureSource",
        name: str | None = None,
        *,
        levels: int = 0,
        pixels: int = 0,
    ) -> None:
        """Fails the test if more than `pixels` pixels differ from its golden by more than `levels`.

        A test with several pictures gives each a `name`.
        """
        __tracebackhide__ = True
        path = self._path_of(name)
        if path in self._used:
            pytest.fail(f"this test already has the golden {path.name}: give each picture a name of its own")
        self._used.add(path)

        actual = Picture(picture)
        golden = GoldenFile(path, self._request.config.rootpath, levels, pixels)
        if self._request.config.getoption(_UPDATE_FLAG):
            if golden.accept(actual):
                self._request.node.user_properties.append((_UPDATED_PROPERTY, str(path)))
        elif reasons := golden.check(actual):
            saved = self._request.getfixturevalue("tmp_path_factory").mktemp("polykiln") / path.name
            actual.save(saved)
            advice = [f"golden:  {path}", f"picture: {saved}", f"If the picture is right, run pytest {_UPDATE_FLAG}"]
            pytest.fail("\n  ".join(reasons) + "\n" + "\n".join(advice))

    def _path_of(self, name: str | None) -> Path:
        module = self._request.path
        test = self._request.node.nodeid.partition("::")[2].replace("::", ".")
        stem = test if name is None else f"{test}.{name}"
        escaped = _UNSAFE_IN_FILE_NAMES.sub(lambda match: quote(match[0], safe=""), stem)
        return module.parent / "goldens" / module.stem / f"{escaped}.png"


@pytest.fixture
def polykiln_golden(request: pytest.FixtureRequest) -> Golden:
    """Holds a picture to this test's golden. `--polykiln-update` saves the picture as the golden instead."""
    return Golden(request)


def pytest_addoption(parser: pytest.Parser) -> None:
    help_text = "save each new or changed picture of polykiln_golden as its golden"
    parser.getgroup("polykiln").addoption(_UPDATE_FLAG, action="store_true", help=help_text)


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    reports = [*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed")]
    for report in reports:
        for key, path in getattr(report, "user_properties", []):
            if key == _UPDATED_PROPERTY:
                terminalreporter.write_line(f"polykiln: wrote {path}")
