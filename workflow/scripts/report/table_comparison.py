"""Compare a finished run with the published results.

A column `x` or `x_mc` that has an error beside it (`x_se`, or the 95% interval `x_low`, `x_high`)
may move by 4 standard errors, and so may those columns. Any other number may move by 1 part in
10⁵, which covers another processor's rounding. Text must be equal. `.ci/tolerances.yaml` lists the
exceptions.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from common import studies
from common.job import load_table
from report.provenance import ROOT, Provenance, compute_figure_provenance, compute_report_provenance
from report.publishing import DOCUMENTS

TOLERANCES_PATH = ROOT / ".ci/tolerances.yaml"
MAX_STANDARD_ERRORS = 4
RELATIVE_TOLERANCE = 1e-5
ABSOLUTE_TOLERANCE = 1e-9


def find_column_differences(
    old_table: pd.DataFrame, new_table: pd.DataFrame, tolerances: dict[str, float]
) -> Iterator[str]:
    """Yield the first difference in each column. `tolerances` is absolute, and inf exempts."""
    if list(old_table) != list(new_table) or len(old_table) != len(new_table):
        yield (
            f"had {len(old_table)} rows of {list(old_table)}, "
            f"and now has {len(new_table)} of {list(new_table)}"
        )
        return
    for column in (column for column in old_table if tolerances.get(column) != np.inf):
        old_values, new_values = old_table[column], new_table[column]
        is_equal = (old_values == new_values) | (old_values.isna() & new_values.isna())
        if old_values.dtype.kind in "if" and new_values.dtype.kind in "if":
            error = np.fmax(
                _get_standard_error(old_table, column), _get_standard_error(new_table, column)
            )
            tolerance = RELATIVE_TOLERANCE * old_values.abs() + tolerances.get(
                column, ABSOLUTE_TOLERANCE
            )
            is_equal |= np.isfinite(old_values) & (
                (new_values - old_values).abs()
                <= tolerance + MAX_STANDARD_ERRORS * np.nan_to_num(error, posinf=0)
            )
        if not is_equal.all():
            row = is_equal.argmin()
            yield (
                f"{column} differs in {(~is_equal).sum()} rows; on line {row + 2} it was "
                f"{old_values[row]} and is {new_values[row]}"
            )


def find_table_differences(
    table_paths: Iterable[Path], published_directory: Path
) -> dict[str, list[str]]:
    """Return how each of `table_paths` differs from its copy in `published_directory`."""
    tolerances = yaml.safe_load(TOLERANCES_PATH.read_bytes())
    differences = {}
    for path in table_paths:
        try:
            old_table = load_table(published_directory / path.name)
        except FileNotFoundError, ValueError:
            differences[path.name] = ["is missing from the published tables, or cannot be read"]
            continue
        if lines := list(
            find_column_differences(old_table, load_table(path), tolerances.get(path.stem, {}))
        ):
            differences[path.name] = lines
    return differences


def compute_expected_provenance(root: Path) -> dict[Path, Provenance]:
    """Return the provenance that the current code gives each published figure and document."""
    tables = root / "paper/tables"
    plots = studies.find_drawable_figures(path.stem for path in tables.glob("*.csv"))
    report = compute_report_provenance(ROOT / "paper", tables)
    return {
        **{
            root / f"figures/{name}.svg": compute_figure_provenance(plots[name], tables)
            for name in plots
        },
        **{root / "paper" / name: report for name in DOCUMENTS},
    }


def read_last_line(path: Path) -> str:
    text = path.read_text(errors="replace") if path.is_file() else ""
    return "".join(text.splitlines(keepends=True)[-1:])


def _get_standard_error(table: pd.DataFrame, column: str) -> pd.Series | float:
    stem = re.sub(r"_(mc|se|low|high)$", "", column)
    if f"{stem}_se" in table:
        return table[f"{stem}_se"]
    if f"{stem}_low" in table and f"{stem}_high" in table:
        return (table[f"{stem}_high"] - table[f"{stem}_low"]) / (2 * 1.96)
    return 0.0
