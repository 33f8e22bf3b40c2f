"""The original verdict rules, on the published tables and on modified copies."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from common.job import load_table
from report.deviations import DEVIATIONS, tabulate_deviations

TABLE_DIRECTORY = Path(__file__).parents[3] / "paper/tables"
RULES = {deviation.id: deviation.evaluate_original for deviation in DEVIATIONS}


@pytest.fixture(scope="module")
def tables():
    exponents = {
        "along": ["clusters", "size_x"] * 2,
        "encoder": ["fixed"] * 2 + ["fitted"] * 2,
        "exponent": [1, 0, 1, 0],
        "exponent_se": 0.01,
    }
    fitting = {
        "rival": "independent",
        "kind": "base",
        "smallest": 16,
        "largest": 4096,
        "exponent": 0,
        "exponent_low": -0.1,
        "exponent_high": 0.1,
    }
    placements = {
        "event": ["nearest", "leaves", "leaves"],
        "tolerance": [np.nan, 0.001, 0.001],
        "among": ["all", "unstaged", "unstaged later"],
        "tasks": 30,
        "share_low": 0.3,
        "share_high": 0.7,
    }
    return {path.stem: load_table(path) for path in TABLE_DIRECTORY.glob("*.csv")} | {
        "network_exponents": pd.DataFrame(exponents),
        "layer_placements": pd.DataFrame(placements),
        "efficiency_exponents": pd.DataFrame([fitting]),
    }


@pytest.mark.parametrize(
    ("claim_id", "name", "change", "expected"),
    [
        ("M7", "errors", "bound_tighter = bound_paper", "confirmed"),
        ("M7", "errors", "bound_paper = 1", "refuted"),
        ("M8", "errors", "spread_mc = deviation_paper", "confirmed"),
        ("M8", "errors", "deviation_paper = 1", "refuted"),
        ("M9", "errors", "bias_theory = bias_mc + 4 * bias_se", "refuted"),
        ("M11", "errors", "rms_mc = spread_leading + 4 * rms_se", "refuted"),
        ("M12", "term_bounds", "concluded = 2 * square_theory", "confirmed"),
        ("M13", "errors", "bias_mc = 0", "refuted"),
        ("M14", "efficiency_exponents", "exponent_low = 0.9", "confirmed"),
        ("M14", "samples_needed_exponents", "exponent_high = 0.1", "refuted"),
        ("M14", "efficiency_exponents", "exponent_high = 0.4", "qualified"),
        ("T5", "network_exponents", "exponent = 1", "refuted"),
        ("T5", "network_exponents", "exponent = exponent", "confirmed"),
        ("T10", "layer_placements", "share_low = 0.3", "qualified"),
        ("T6", "network_optima", "holds = informative", None),
        ("T8", "layer_placements", "share_low = 0.1\nshare_high = 0.4", "refuted"),
        ("T8", "layer_placements", "share_low = 0.6", "confirmed"),
    ],
)
def test_original_rule_on_modified_table_gives_expected_verdict(
    tables, claim_id, name, change, expected
):
    assert RULES[claim_id](tables | {name: tables[name].eval(change)}) == expected


def test_deviations_name_source_of_each_original_verdict(tables):
    rows = tabulate_deviations(tables).set_index("id")
    assert len(rows) == len(DEVIATIONS)
    assert rows.original_verdict.notna().all()
    assert rows.source[["M7", "T7"]].tolist() == ["this run", "recorded at 8b50a97"]
    assert rows.verdict.equals(tables["claims"].set_index("id").verdict[rows.index])
