"""Content digests of files, which do not depend on modification times or locations."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

DIGEST_LENGTH = 16  # hexadecimal digits


def compute_file_digest(paths: Iterable[str | Path]) -> str:
    """Return one digest of the contents of `paths`, in the given order."""
    hasher = hashlib.sha256()
    for path in paths:
        with open(path, "rb") as file:
            hasher.update(hashlib.file_digest(file, "sha256").digest())
    return hasher.hexdigest()[:DIGEST_LENGTH]
