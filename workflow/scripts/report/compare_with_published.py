"""Compare the run with the published results, and replace those only if they are stale."""

from pathlib import Path

from common.job import start
from report import publishing
from report.provenance import ROOT, format_table_provenance
from report.table_comparison import (
    compute_expected_provenance,
    find_table_differences,
    read_last_line,
)


def write_comparison(
    published_paths: dict[str, str], agreement: Path, root: Path, may_publish: bool
) -> None:
    """Write the file `agreement`: a one-line summary, followed by each difference."""
    tables = [Path(path) for path in published_paths if path.endswith(".csv")]
    differences = find_table_differences(tables, root / "paper/tables")
    if differences:
        summary = (
            f"The run DISAGREES with the published results in {len(differences)} of {len(tables)} "
            f"tables, which {agreement} lists."
        )
    else:
        summary = f"The run agrees with the published results in all {len(tables)} tables."
    if may_publish and is_stale(root, list(differences)):
        publishing.publish_files(published_paths)
        summary += " The copies in figures/ and paper/ were stale, and have been replaced."
    elif may_publish and differences:
        summary += " To replace the published copies, run `snakemake --cores all publish`."
    details = [f"{name}: {line}" for name, lines in differences.items() for line in lines]
    agreement.write_text(
        "\n".join([summary, *details, publishing.format_published_digest(published_paths)])
    )


def is_stale(root: Path, differing_tables: list[str]) -> bool:
    """Return whether other code wrote the published files. If not, a difference is a failure."""
    if any((root / "paper/tables" / name).exists() for name in differing_tables):
        return read_last_line(root / publishing.TABLE_PROVENANCE_PATH) != format_table_provenance()
    provenance = compute_expected_provenance(root)
    return bool(differing_tables) or any(
        provenance[path].code not in read_last_line(path) for path in provenance
    )


if __name__ == "__main__":
    job = start()
    write_comparison(
        job.params.published_paths, Path(job.output.agreement), ROOT, publishing.is_in_clone()
    )
