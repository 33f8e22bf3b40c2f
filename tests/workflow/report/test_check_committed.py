import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from common import studies
from report import provenance, publishing
from report.check_committed import find_problems
from report.table_comparison import find_column_differences

ROOT = Path(__file__).parents[3]
PUBLISHED_TABLE = pd.DataFrame(
    {
        "name": ["a", "b"],
        "bias_mc": [1.0, 2.0],
        "bias_se": [0.1, 0.1],
        "bias_theory": [1.0, np.nan],
        "slope": [1.0, np.inf],
        "slope_low": [0.8, 0.0],
        "slope_high": [1.2, np.inf],
    }
)


@pytest.mark.parametrize(
    ("column", "within", "beyond"),
    [
        ("bias_mc", 1.3, 1.5),
        ("bias_theory", 1.000001, 1.001),
        ("slope", 1.3, 1.5),
        ("name", "a", "c"),
    ],
)
def test_column_differs_only_beyond_tolerance(column, within, beyond):
    new_table = PUBLISHED_TABLE.copy()
    new_table.loc[0, column] = within
    assert not list(find_column_differences(PUBLISHED_TABLE, new_table, {}))
    new_table.loc[0, column] = beyond
    assert [
        line.split()[0] for line in find_column_differences(PUBLISHED_TABLE, new_table, {})
    ] == [column]
    assert not list(find_column_differences(PUBLISHED_TABLE, new_table, {column: np.inf}))


def test_missing_rows_and_values_are_differences():
    assert list(find_column_differences(PUBLISHED_TABLE, PUBLISHED_TABLE[:1], {}))
    assert list(
        find_column_differences(PUBLISHED_TABLE, PUBLISHED_TABLE.assign(bias_mc=np.nan), {})
    )
    assert list(find_column_differences(PUBLISHED_TABLE, PUBLISHED_TABLE.assign(slope=1.0), {}))


def test_missing_and_stale_figures_are_reported(tmp_path):
    committed_directory = tmp_path / "committed"
    run = tmp_path / "run"
    tables = committed_directory / "paper/tables"
    tables.mkdir(parents=True)
    (committed_directory / "figures").mkdir()
    plots = studies.find_figures()
    for name in {table for plot in plots.values() for table in plot.tables}:
        (tables / f"{name}.csv").write_text("x\n1\n")
    for name, plot in plots.items():
        (committed_directory / f"figures/{name}.svg").write_text(
            str(provenance.compute_figure_provenance(plot, tables))
        )
    for name in publishing.DOCUMENTS:
        (committed_directory / "paper" / name).write_text(
            str(provenance.compute_report_provenance(ROOT / "paper", tables))
        )
    shutil.copytree(tables, run / "tables")
    shutil.copytree(committed_directory / "figures", run / "figures")

    def find_stale_names():
        return {problem.split()[0] for problem in find_problems(committed_directory, run)}

    assert find_stale_names() == set()
    for directory in (tables, run / "tables"):
        (directory / "term_bounds.csv").write_text("x\n2\n")
    (committed_directory / "figures/bounds.svg").unlink()
    assert find_stale_names() == {"term_bounds.svg", "bounds.svg", *publishing.DOCUMENTS}
