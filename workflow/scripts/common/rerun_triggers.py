"""Rerun triggers that Snakemake lacks: file contents, parameter names and package versions."""

from collections.abc import Iterable
from functools import cache, partial
from importlib import metadata
from inspect import signature
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

from common.digests import compute_file_digest


def add_digest_params(rules: Iterable[Any], results_directory: str) -> None:
    """Add the triggers to each rule as params, since Snakemake reruns a job when those change."""
    for rule in rules:
        if rule.output:
            rule.set_params(
                ordered_params=partial(_format_params, list(rule.params.keys()), list(rule.params)),
                input_digest=partial(_compute_input_digest, rule, results_directory),
                package_versions=lambda wildcards: format_package_versions(),
            )


def compute_table_digest(table_path: str) -> str:
    """Return the digest of a user's table, including the name files of a 10x Genomics matrix."""
    path = Path(table_path).expanduser()
    if path.is_dir():
        return compute_file_digest(sorted([*path.glob("*.mtx*"), *path.glob("*.tsv*")]))
    name_files = sorted(path.parent.glob("*.tsv*")) if "matrix.mtx" in path.name else []
    try:
        return compute_file_digest([path, *name_files])
    except OSError as error:
        raise SystemExit(f"cannot read config path {error.filename}: {error.strerror}") from None


@cache
def format_package_versions() -> str:
    """List the installed versions of gsib's dependencies. Snakemake computes no result."""
    names = {
        requirement.name
        for requirement in map(Requirement, metadata.requires("gsib") or [])
        if not requirement.marker or requirement.marker.evaluate({"extra": ""})
    }
    return ", ".join(
        f"{name} {metadata.version(name)}"
        for name in sorted(names)
        if not name.startswith("snakemake")
    )


def _format_params(names: list[str], params: list[Any], wildcards: Any) -> str:
    """Format the params with their names and order.

    Snakemake compares params as a set of values, so it misses a swap of two values. A function of
    more than the wildcards derives its value from the job, and is skipped, as Snakemake does.
    """
    values = []
    for value in params:
        if not callable(value):
            values.append(value)
        elif not signature(value).parameters.keys() & {"input", "output", "threads", "resources"}:
            values.append(value(wildcards))
    return repr((names, values))


def _compute_input_digest(rule: Any, results_directory: str, wildcards: Any) -> str:
    """Return the digest of the code and data that a job reads and no other job writes."""
    inputs = map(Path, rule.expand_input(wildcards)[0])
    return compute_file_digest(
        path for path in inputs if not path.is_relative_to(results_directory) and path.is_file()
    )
