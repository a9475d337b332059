"""The `polykiln` command."""

import os
import signal
import sys

from ._native import run_command


def main() -> int:
    """Runs the command for the script that pip installed."""
    return _run(sys.argv[0])


def _run(script: str) -> int:
    """Runs the command. `submit` and `desktop` have other programs start `script`."""
    # Python's handler only sets a flag, which the command never reads.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(script, sys.argv[1:])


def _installed_script() -> str:
    import shutil
    import sysconfig

    scripts = sysconfig.get_path("scripts")
    return shutil.which("polykiln", path=scripts) or shutil.which("polykiln") or os.path.join(scripts, "polykiln")


if __name__ == "__main__":
    sys.exit(_run(_installed_script()))
