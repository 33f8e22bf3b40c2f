"""Configure the Python interpreter that runs the jobs: its path, modules and environment."""

import os
import shlex
import sys
from pathlib import Path

import yaml

from common.studies import SCRIPTS

ROOT = SCRIPTS.parents[1]


def configure_job_interpreter() -> None:
    # Snakemake puts this path into shell commands as it is, where a space would split it.
    if os.path.exists(sys.executable):
        sys.executable = shlex.quote(sys.executable)
    # Jobs inherit the path, and must not import a user's file that shadows a module.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != ROOT]
    # An installed package may have a study's name, as `datasets` has, so the scripts come first.
    search_paths = [str(SCRIPTS), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, search_paths))


def prepare_conda_file(is_used: bool) -> str:
    """Return the environment file for `--sdm conda`: environment.yml with the lock inlined.

    Snakemake copies the file elsewhere, so it can refer to no other. Jobs find gsib itself through
    the path that they inherit.
    """
    if not is_used:
        return str(ROOT / "environment.yml")
    environment = yaml.safe_load((ROOT / "environment.yml").read_bytes())
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    environment["dependencies"][-1] = {"pip": [line for line in lines if not line.startswith("#")]}
    path = Path(".snakemake/environment.yml").resolve()
    text = yaml.safe_dump(environment)
    if not path.is_file() or path.read_text() != text:
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    return str(path)
