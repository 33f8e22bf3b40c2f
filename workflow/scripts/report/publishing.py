"""Lock a run's results directory, and copy the finished run into figures/ and paper/."""

import fcntl
import os
import signal
import tempfile
from pathlib import Path

from common import studies
from common.digests import compute_file_digest
from report.provenance import ROOT, format_table_provenance

DOCUMENTS = ["report.md", "supplement.md"]  # published in paper/; each ends in its provenance
TABLE_PROVENANCE_PATH = "paper/made_from.txt"


def lock_results_directory(results: str) -> None:
    """Exclude a second run. The operating system releases the lock when this process ends."""
    Path(results).mkdir(parents=True, exist_ok=True)
    try:
        handle = os.open(f"{results}/.lock", os.O_CREAT | os.O_WRONLY, 0o666)
        fcntl.lockf(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise SystemExit(f"another run has locked {results}: wait for it to end") from None


def is_in_clone() -> bool:
    """A run from a wheel, or in another directory, has nowhere to publish."""
    return Path.cwd() == ROOT and (ROOT / "pyproject.toml").exists()


def get_published_paths(results: str, tables: list[str]) -> dict[str, str]:
    """Map each published file of a run to its path in the repository."""
    figures = studies.find_drawable_figures(tables)
    return {
        **{f"{results}/tables/{name}.csv": f"paper/tables/{name}.csv" for name in tables},
        **{f"{results}/figures/{name}.svg": f"figures/{name}.svg" for name in figures},
        **{f"{results}/{name}": f"paper/{name}" for name in DOCUMENTS},
    }


def format_published_digest(published_paths: dict[str, str]) -> str:
    """Return a line that changes whenever a published file does."""
    existing_paths = [ROOT / path for path in published_paths.values() if (ROOT / path).is_file()]
    return f"Digest of the published files: {compute_file_digest(existing_paths)}\n"


def is_compared(agreement: str, published_paths: dict[str, str]) -> bool:
    """Return whether the published files are unchanged since the last comparison."""
    path = Path(agreement)
    return path.is_file() and path.read_text().endswith(format_published_digest(published_paths))


def publish_files(published_paths: dict[str, str]) -> None:
    """Stage every copy first, so that after a full disk or Ctrl-C all or none are replaced."""
    contents = {target: _read_for_publication(source) for source, target in published_paths.items()}
    contents[TABLE_PROVENANCE_PATH] = format_table_provenance().encode()
    with tempfile.TemporaryDirectory(prefix=".publishing-", dir=".") as staging_directory:
        for index, (target, content) in enumerate(contents.items()):
            Path(target).parent.mkdir(parents=True, exist_ok=True)
            Path(staging_directory, str(index)).write_bytes(content)
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        try:
            for index, target in enumerate(contents):
                Path(staging_directory, str(index)).replace(target)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _read_for_publication(source: str) -> bytes:
    # The committed report is one directory below the committed figures.
    return Path(source).read_bytes().replace(b"](figures/", b"](../figures/")
