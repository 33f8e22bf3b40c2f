"""Discover the studies, figures and claims from the directory layout, without importing them."""

import ast
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

SCRIPTS = Path(__file__).resolve().parents[1]


class Plot(NamedTuple):
    study: str
    script: Path
    tables: list[str]


def list_studies() -> list[str]:
    """Return the names of the rule files, except the two shared ones."""
    stems = {path.stem for path in SCRIPTS.parent.glob("rules/*.smk")}
    return sorted(stems - {"common", "report"})


def find_figures(directory: Path = SCRIPTS) -> dict[str, Plot]:
    """Find each `<study>/plots/<figure>.py` with a `draw`, whose parameters name its tables."""
    plots: dict[str, Plot] = {}
    for script in sorted(directory.glob("**/plots/*.py")):
        for node in ast.parse(script.read_bytes(), script).body:
            if not (isinstance(node, ast.FunctionDef) and node.name == "draw"):
                continue
            if script.stem in plots:
                raise ValueError(f"{plots[script.stem].script} and {script} name the same figure")
            tables = [argument.arg for argument in node.args.args]
            plots[script.stem] = Plot(script.parents[1].name, script, tables)
    return plots


def find_drawable_figures(tables: Iterable[str]) -> dict[str, Plot]:
    """Find the figures of `tables`. A study with an empty config writes no tables."""
    available_tables = set(tables)
    return {
        name: plot
        for name, plot in find_figures().items()
        if not plot.tables or available_tables.intersection(plot.tables)
    }


def find_claim_files() -> list[Path]:
    return sorted(SCRIPTS.glob("**/claims.py"))


def get_module_name(script: Path) -> str:
    return ".".join(script.relative_to(SCRIPTS).with_suffix("").parts)
