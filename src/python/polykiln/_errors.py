"""The exceptions: one for each kind of error in the Rust library."""

import os


class Error(Exception):
    """The base of all of polykiln's exceptions. Its message names the file, the place and the cause."""

    path: "os.PathLike[str] | None" = None
    """The file that it is about, if there is one."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or folder does not exist."""


class UnsupportedError(Error):
    """A file is of a type or version that polykiln does not read."""


class MalformedError(Error):
    """A file is too damaged to use."""


class LimitError(Error):
    """An input or a request exceeds one of the documented limits, or the available memory."""


class InvalidOptionError(Error, TypeError, ValueError):
    """A keyword is unknown, has an invalid value, or conflicts with another or with the model."""


class TimedOutError(Error, TimeoutError):
    """The work took longer than the loader's timeout."""


class InternalError(Error):
    """polykiln has a bug."""


# Tracebacks and pickles use the public names.
for _class in [value for value in globals().values() if isinstance(value, type)]:
    _class.__module__ = "polykiln"
