"""Made-up files in the forms that statistics packages, surveys and trackers export."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gsib
from gsib.io.reader import read_data

CASES = Path(__file__).parent / "cases"
MOTION = {"x": ["speed", "angle"], "y": ["rate1", "rate2"]}


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("period_missing.csv", {"x": "q1", "y": "q3"}, (5, 5, 171)),
        ("survey_three_header_rows.csv", {"x": "Q1", "y": "Q3", "header": 3}, (5, 5, 60)),
        ("covariates_before_counts.csv", {"columns": "sp1:"}, (8, 4, 3290)),
        (
            "spss_crosstab_percent_rows.csv",
            {"skip": 1, "header": 2, "drop": "% within region"},
            (3, 3, 169),
        ),
        ("size_line.csv", {"x": 1, "y": 2, "count": 3, "skip": 1}, (4, 4, 24)),
        ("edge_list_first_line_spaces.txt", {}, (4, 4, 12)),
        ("paged_estimate_moe.csv", {"header": 3, "drop": ["N/A", "MOE"]}, (3, 3, 576)),
        ("pairs.parquet", {}, (2, 2, 4)),
    ],
)
def test_read_data_exported_table_gives_expected_counts(name, options, expected):
    counts = read_data(CASES / name, **options).counts
    assert (*counts.shape, counts.sum()) == expected


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("period_missing.csv", {"x": "q1:q2", "y": "q3:q4"}, (171, 2, 2)),
        ("unicode_minus.csv", MOTION, (120, 2, 2)),
        ("decimal_comma_single_column.csv", {"x": ["speed", "angle"], "y": "rate"}, (30, 2, 1)),
        ("timedelta_latency.csv", {"x": ["latency", "speed"], "y": "rate*"}, (120, 2, 2)),
        ("survey_three_header_rows.csv", {"x": "Q1:Q2", "y": "Q3:Q4", "header": 3}, (60, 2, 2)),
        ("features_total_row.csv", MOTION, (40, 2, 2)),
        ("pose_three_header_rows.csv", {"x": "nose", "y": "paw / x", "header": 3}, (120, 3, 1)),
        ("paired_x.csv", {"y_file": CASES / "paired_y.csv"}, (30, 2, 2)),
    ],
)
def test_read_data_exported_features_are_numeric(name, options, expected):
    table = read_data(CASES / name, **options)
    assert (*table.x.shape, table.y.shape[1]) == expected
    assert {*table.x.dtypes, *table.y.dtypes} == {np.dtype(float)}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("survey_three_header_rows.csv", {"x": "Q1", "y": "Q3"}, "line 2, .*soup.*--header"),
        ("survey_three_header_rows.csv", {"x": "Q1:Q2", "y": "Q3:Q4"}, "line 2, .*--header"),
        ("respondents_with_index.csv", {}, "--x and --y"),
        ("covariates_before_counts.csv", {}, "'Latitude'.*--columns"),
        ("size_line.csv", {"x": 1, "y": 2, "count": 3}, "--skip 1"),
        ("quoted_lines.csv", {}, "quotes"),
        ("pairs.dta", {}, "Stata"),
    ],
)
def test_read_data_ambiguous_export_raises_with_option(name, options, message):
    with pytest.raises(ValueError, match=message):
        read_data(CASES / name, **options)


def test_read_data_signs_and_durations_give_exact_values():
    expected = pd.read_csv(CASES / "paired_x.csv").to_numpy()
    for name in ("unicode_minus.csv", "decimal_comma_single_column.csv"):
        table = read_data(CASES / name, x="speed:angle", y="rate*")
        assert np.array_equal(table.x[:30], expected)
    table = read_data(CASES / "timedelta_latency.csv", x="latency", y="speed")
    assert table.x.latency[:2].tolist() == pytest.approx([1.439, 0.468])


def test_read_data_multirow_header_gives_selectable_names():
    path = CASES / "pose_three_header_rows.csv"
    table = read_data(path, x=[2, 3], y=[5, 6], header=3)
    assert list(table.x) == ["net1 / nose / x", "net1 / nose / y"]
    assert read_data(path, x=list(table.x), y=list(table.y), header=3).y.equals(table.y)


def test_analyze_period_as_missing_finds_no_structure():
    table = read_data(CASES / "period_missing.csv", x="q1", y="q3")
    assert not gsib.analyze(table).summary["structure_found"]


def test_analyze_unicode_minus_finds_two_states():
    summary = gsib.analyze(read_data(CASES / "unicode_minus.csv", **MOTION)).summary
    assert summary["simultaneous"]["held_out"] == pytest.approx(np.log(2), abs=0.05)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_analyze_trajectory_with_pauses_finds_structure(seed):
    table = read_data(CASES / "trajectory_with_pauses.csv", x="nose_*", y="paw_*")
    assert gsib.analyze(table, seed=seed).summary["structure_found"]
