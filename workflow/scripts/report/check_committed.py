"""CI's last step: check that the committed files match the run, and that none is stale."""

import sys
from collections.abc import Iterator
from pathlib import Path

from report.table_comparison import (
    compute_expected_provenance,
    find_table_differences,
    read_last_line,
)


def find_problems(root: Path, run: Path) -> Iterator[str]:
    tables = root / "paper/tables"
    for name, lines in find_table_differences(sorted(run.glob("tables/*.csv")), tables).items():
        yield from (f"{name} {line}" for line in lines)
    for committed_directory, run_directory in (
        (tables, run / "tables"),
        (root / "figures", run / "figures"),
    ):
        for path in sorted(committed_directory.glob("*")):
            if not (run_directory / path.name).exists():
                yield f"{path.name} is committed, but the run does not write it"
    for path, provenance in compute_expected_provenance(root).items():
        if read_last_line(path) != str(provenance):
            yield f"{path.name} is missing, or was not made from the committed tables and code"


if __name__ == "__main__":
    if problems := list(find_problems(Path(), Path("results/paper"))):
        hint = "If the change is intended, run `snakemake --cores all publish`, and commit."
        sys.exit("\n".join([*problems, hint]))
    print("The committed tables, figures and report are those of this code.")
