"""Draws old game models on the CPU, each by its own format's rules, with the same bytes on every machine.

    model = polykiln.open("units/footman.mdx", team="blue")
    model.render(size=512, clip="walk").save("footman.png")

The keywords are the options of the `polykiln` command, with `_` for `-`. `polykiln.types` lists them.
"""

# The command starts through this file, so it imports nothing slow.
from . import _native
from ._errors import (
    Error,
    FileError,
    InternalError,
    InvalidOptionError,
    LimitError,
    MalformedError,
    MissingFileError,
    TimedOutError,
    UnsupportedError,
)
from ._native import Loader, Model, Picture, Sheet, Turntable, find, lineup, open, rules, sheet

__version__: str = _native.VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import types as types
else:

    def __getattr__(name: str) -> object:
        if name != "types":
            raise AttributeError(f"module 'polykiln' has no attribute {name!r}")
        import importlib

        return importlib.import_module(".types", __name__)


__all__ = [
    "Error",
    "FileError",
    "InternalError",
    "InvalidOptionError",
    "LimitError",
    "Loader",
    "MalformedError",
    "MissingFileError",
    "Model",
    "Picture",
    "Sheet",
    "TimedOutError",
    "Turntable",
    "UnsupportedError",
    "find",
    "lineup",
    "open",
    "rules",
    "sheet",
]
