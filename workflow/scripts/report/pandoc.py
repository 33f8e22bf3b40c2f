"""Find a pandoc that is built for this processor, and run it with a timeout."""

import os
import platform
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

MIN_VERSION = 3, 9
CONVERSION_TIMEOUT_SECONDS = 600
STARTUP_TIMEOUT_SECONDS = 60
INTEL_MAC_HEADER = bytes.fromhex("cffaedfe07000001")  # Mach-O header of an x86-64 executable
INSTALL_HINT = (
    "The report needs pandoc 3.9 or later, built for this processor. "
    "Install it with `brew install pandoc` or `conda install -c conda-forge pandoc`."
)


def convert_text(text: str, *options: str) -> str:
    return _run_command([find_executable(), *options], text, CONVERSION_TIMEOUT_SECONDS)


@cache
def find_executable() -> str:
    """Return the locked pandoc or, where pip has none, the first native one on the PATH."""
    package = find_spec("pypandoc")
    directories = [Path(package.origin).with_name("files")] if package and package.origin else []
    directories += map(Path, [f"{sys.prefix}/bin", *os.get_exec_path()])
    for path in (directory / "pandoc" for directory in directories):
        if os.path.isfile(path) and not _is_emulated(path) and _get_version(path) >= MIN_VERSION:
            return str(path)
    raise SystemExit(INSTALL_HINT)


def _is_emulated(path: Path) -> bool:
    """On Apple Silicon, a pandoc for Intel fails without Rosetta and can hang with it."""
    with path.open("rb") as file:
        return (
            platform.machine() == "arm64" and file.read(len(INTEL_MAC_HEADER)) == INTEL_MAC_HEADER
        )


def _get_version(path: Path) -> tuple[int, ...]:
    number = _run_command([str(path), "--version"], "", STARTUP_TIMEOUT_SECONDS).split()[1]
    return tuple(map(int, number.split(".")[:2]))


def _run_command(command: list[str], text: str, timeout: float) -> str:
    try:
        return subprocess.check_output(command, input=text, text=True, timeout=timeout)
    except (subprocess.TimeoutExpired, OSError) as error:
        raise SystemExit(f"{error}\n{INSTALL_HINT}") from None
