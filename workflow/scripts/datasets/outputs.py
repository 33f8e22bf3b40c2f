"""The check of a dataset's output directory, which runs before any job."""

from pathlib import Path
from typing import Any

from gsib.analysis.output import check_output_directory


def check_outputs(job: Any) -> None:
    """Stop a run that would replace a file which the user has edited."""
    try:
        check_output_directory(Path(job.output[0]).parent)
    except ValueError as error:
        raise SystemExit(f"the dataset {job.wildcards.dataset} is out of date: {error}") from None
