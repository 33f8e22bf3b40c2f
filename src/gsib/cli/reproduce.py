"""`gsib reproduce`: start Snakemake on the workflow that is part of this installation."""

import argparse
import os
import re
import sys
from pathlib import Path

DRY_RUN_PATTERN = re.compile(r"--dry-?run|-[pqkfF]*n[pqkfF]*")


def create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gsib reproduce",
        description="Run the replication on all cores, and build its report in ./results/<name>/.",
        epilog="Every other option goes to Snakemake, such as --cores 4 or --dry-run.",
        allow_abbrev=False,
    )
    grid = parser.add_mutually_exclusive_group()
    for name, description in (
        ("smoke", "a small grid, for a quick test"),
        ("large", "the wider grid"),
    ):
        grid.add_argument(
            f"--{name}", dest="grid", action="store_const", const=name, help=description
        )
    parser.add_argument("--slurm", action="store_true", help="submit the jobs to Slurm")
    parser.add_argument(
        "--configfile",
        "--configfiles",
        metavar="FILE",
        nargs="+",
        action="extend",
        default=[],
        help="config files that override the grid, in order",
    )
    return parser


def build_command(arguments: list[str]) -> list[str]:
    """Return the Snakemake command for the `arguments` of `gsib reproduce`."""
    options, snakemake_arguments = create_parser().parse_known_args(arguments)
    package = Path(__file__).resolve().parents[1]
    # A wheel carries the workflow; an editable install runs from the repository.
    root = package / "replication" if (package / "replication").is_dir() else package.parents[1]
    command = [sys.executable, "-m", "snakemake", f"--snakefile={root / 'Snakefile'}"]
    # Otherwise Snakemake uses anything named `default` in the working directory as the profile.
    command.append(f"--workflow-profile={root / 'profiles/default'}")
    if options.slurm:
        command.append(f"--profile={root / 'workflow/profiles/slurm'}")
    grids = [str(root / f"config/{options.grid}.yaml")] if options.grid else []
    if overlays := [*grids, *options.configfile]:
        command += ["--configfile", *overlays]  # all in one option: Snakemake reads only the last
    return [*command, "--cores=all", *snakemake_arguments]


def build_environment(arguments: list[str]) -> dict[str, str]:
    """Import nothing from the working directory, and cache nothing inside the installation."""
    cache = Path(".snakemake").resolve()
    variables = {"NUMBA_CACHE_DIR": f"{cache}/numba"} | dict(os.environ) | {"PYTHONSAFEPATH": "1"}
    if any(map(DRY_RUN_PATTERN.fullmatch, arguments)):
        return variables | {"PYTHONDONTWRITEBYTECODE": "1"}
    # With bytecode kept elsewhere and not written, every job would compile all that it imports.
    bytecode = {"PYTHONPYCACHEPREFIX": f"{cache}/bytecode"}
    return bytecode | variables | {"PYTHONDONTWRITEBYTECODE": ""}


def main(arguments: list[str]) -> int:
    os.execve(sys.executable, build_command(arguments), build_environment(arguments))
