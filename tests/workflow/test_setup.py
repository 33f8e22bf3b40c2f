"""The declared versions, the lock, and the command that `gsib reproduce` starts."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from common import interpreter, studies
from gsib.cli.reproduce import build_command

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
DECLARED_REQUIREMENTS = [Requirement(line) for line in PROJECT["project"]["dependencies"]]
EXTRAS = set(re.findall(r"^\w+", (ROOT / "requirements-h5ad.txt").read_text(), re.M))
LOCK = [line for line in (ROOT / "requirements.lock").read_text().splitlines() if line[0] != "#"]


def find_imported_packages(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_imported_packages_are_declared():
    project_packages = {"gsib", *(directory.name for directory in studies.SCRIPTS.iterdir())}
    declared_packages, providers = (
        {requirement.name for requirement in DECLARED_REQUIREMENTS},
        packages_distributions(),
    )
    for path in [*ROOT.glob("src/**/*.py"), *studies.SCRIPTS.rglob("*.py")]:
        for name in (
            set(find_imported_packages(path)) - project_packages - sys.stdlib_module_names - EXTRAS
        ):
            assert declared_packages & set(map(canonicalize_name, providers[name])), (
                f"{name} in {path}"
            )


def test_locked_versions_satisfy_declared_ranges():
    locked_versions = {}
    for requirement in map(Requirement, LOCK):
        (pin,) = requirement.specifier
        assert pin.operator == "=="
        locked_versions[requirement.name] = pin.version
    for requirement in [
        *DECLARED_REQUIREMENTS,
        *map(Requirement, PROJECT["dependency-groups"]["dev"]),
    ]:
        assert ">=" in {bound.operator for bound in requirement.specifier}
        assert locked_versions[requirement.name] in requirement.specifier
    assert "://" not in (ROOT / "requirements.lock").read_text()


def test_conda_environment_inlines_lock(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copied_environment = yaml.safe_load(
        Path(interpreter.prepare_conda_file(is_used=True)).read_bytes()
    )
    assert copied_environment["dependencies"][-1] == {"pip": LOCK}


def test_reproduce_passes_all_configs_in_one_option():
    arguments = build_command(["--smoke", "--configfile", "a", "-n", "--configfile", "b"])
    first = arguments.index("--configfile") + 1
    assert arguments[first:] == [str(ROOT / "config/smoke.yaml"), "a", "b", "--cores=all", "-n"]


def test_reproduce_dry_run_ignores_and_preserves_working_directory(tmp_path):
    (tmp_path / "default").mkdir()
    for name in ("shared", "common", "snakemake", "yaml"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(__file__)")
    initial_paths = set(tmp_path.rglob("*"))
    arguments = [sys.executable, "-P", "-m", "gsib.cli.main", "reproduce", "--smoke", "--dry-run"]
    assert "results/smoke/report.html" in subprocess.check_output(
        arguments, cwd=tmp_path, text=True
    )
    added_paths = set(tmp_path.rglob("*")) - initial_paths
    assert all(".snakemake" in path.parts and path.suffix != ".pyc" for path in added_paths)
