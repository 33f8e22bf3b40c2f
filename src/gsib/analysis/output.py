"""The output directory: written atomically, and never over a user's file."""

import hashlib
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

CLUSTER_CHART = "report-clusters.svg"
CLUSTER_IMAGE = "report-clusters.png"
CURVE_CHART = "report-curve.svg"
DATA_CHART = "report-data.svg"
STATE_CHART = "report-states.svg"
CHART_FILENAMES = CLUSTER_CHART, CLUSTER_IMAGE, CURVE_CHART, DATA_CHART, STATE_CHART
DATA_FILENAMES = "rows.csv", "columns.csv", "model.json", "summary.json"
OUTPUT_FILENAMES = *CHART_FILENAMES, "report.html", *DATA_FILENAMES
CHECKSUM_FILENAME = ".gsib-sha256"  # identifies the unedited files of an earlier result
STAGING_PREFIX = ".gsib-staging-"
DEFERRED_SIGNALS = "SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"


def check_output_directory(output_directory: str | Path) -> Path:
    """Return the expanded path, or raise `ValueError` if a result may not be written there."""
    directory = Path(output_directory).expanduser()
    ancestor = next(path for path in (directory, *directory.parents) if os.path.lexists(path))
    if not ancestor.is_dir() or not os.access(ancestor, os.W_OK | os.X_OK):
        raise ValueError(f"cannot write to {directory}: {ancestor} is not a writable directory")
    checksum_lines = _read_checksum_lines(directory)
    for path in filter(os.path.lexists, (directory / name for name in OUTPUT_FILENAMES)):
        if path.is_symlink() or not path.is_file() or _format_checksum(path) not in checksum_lines:
            raise ValueError(
                f"{path} exists, and gsib did not write it or it has been edited since; "
                "move it or pass another output directory"
            )
    return directory


def write_files_atomically(directory: Path, files: Mapping[str, Iterable[str | bytes]]) -> None:
    """Write the chunks of each file to a staging directory, and then replace the old result."""
    is_new = not directory.exists()
    directory.mkdir(parents=True, exist_ok=True)
    staging_directory = Path(tempfile.mkdtemp(prefix=STAGING_PREFIX, dir=directory))
    try:
        for name, chunks in files.items():
            with (staging_directory / name).open("wb") as file:
                file.writelines(
                    c.encode(errors="replace") if isinstance(c, str) else c for c in chunks
                )
        checksum_lines = [_format_checksum(staging_directory / name) for name in files]
        check_output_directory(directory)
        with _defer_signals():
            _replace_files(directory, staging_directory, checksum_lines)
            for path in [*directory.glob(f"{STAGING_PREFIX}*"), *directory.glob(".gsib-*/result")]:
                shutil.rmtree(path.parent if path.name == "result" else path, ignore_errors=True)
    finally:
        shutil.rmtree(staging_directory, ignore_errors=True)
        if is_new and not any(directory.iterdir()):
            directory.rmdir()


def _replace_files(directory: Path, staging_directory: Path, checksum_lines: list[str]) -> None:
    """Move the old files aside, and the staged ones in. Restore the old ones on an exception.

    The summary is removed first and written last, so it exists only in a complete set of files.
    """
    backup_directory = staging_directory / "previous"
    backup_directory.mkdir()
    # Until the end both results' checksums are valid, so a rerun accepts whatever a kill leaves.
    for name, lines in (("both", _read_checksum_lines(directory)), (CHECKSUM_FILENAME, [])):
        (staging_directory / name).write_text("".join([*lines, *checksum_lines]))
    (staging_directory / "both").replace(directory / CHECKSUM_FILENAME)
    moves = [(directory / name, backup_directory / name) for name in reversed(OUTPUT_FILENAMES)]
    moves += [(staging_directory / name, directory / name) for name in OUTPUT_FILENAMES]
    moves = [move for move in moves if move[0].exists()]
    try:
        for source, target in moves:
            source.replace(target)
    except BaseException:
        for source, target in reversed(moves):
            if not source.exists():
                target.replace(source)
        raise
    (staging_directory / CHECKSUM_FILENAME).replace(directory / CHECKSUM_FILENAME)


@contextmanager
def _defer_signals() -> Iterator[None]:
    """Deliver termination signals only after the block. Only the main thread can do so."""
    pending: list[int] = []
    handlers = {}
    if threading.current_thread() is threading.main_thread():
        for number in (getattr(signal, name) for name in DEFERRED_SIGNALS if hasattr(signal, name)):
            handlers[number] = signal.signal(number, lambda number, _: pending.append(number))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler or signal.SIG_DFL)
        for number in pending:
            signal.raise_signal(number)


def _read_checksum_lines(directory: Path) -> list[str]:
    path = directory / CHECKSUM_FILENAME
    return path.read_text(errors="replace").splitlines(keepends=True) if path.is_file() else []


def _format_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path.name}\n"
