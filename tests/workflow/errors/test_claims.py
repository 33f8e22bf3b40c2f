"""Each rule, on the committed tables and on modified copies of them."""

from pathlib import Path

import numpy as np
import pytest

from common.job import load_table
from errors.claims import CLAIMS, find_bound_failures
from errors.selections import MIN_EXPECTED_COUNT, is_resolved

TABLES = Path(__file__).parents[3] / "paper/tables"
RULES = {claim.id: claim.evaluate for claim in CLAIMS}
INDEPENDENT_ROWS = "statistic == 'two_gib_loss'"


@pytest.fixture
def tables():
    names = "errors", "error_ratios", "exponents", "term_bounds"
    return {name: load_table(TABLES / f"{name}.csv") for name in names}


# claim, table, row query, assignment, expected verdict
MODIFICATIONS = [
    ("M5", "errors", "index == 0", "past_paper = replicates // 4", "refuted"),
    ("M5", "errors", "n > 0", "replicates = 20", "inconclusive"),
    ("M7", "errors", "alpha == 0", "bound_paper = 2 * bound_paper", "refuted"),
    ("M7", "errors", "alpha == 0", "bound_paper = bound_paper / 2", "qualified"),
    ("M7", "errors", "n > 0", "bound_paper = 1.0", "inconclusive"),
    ("M8", "errors", INDEPENDENT_ROWS, "deviation_paper = 2 * deviation_paper", "qualified"),
    ("M8", "errors", INDEPENDENT_ROWS, "deviation_paper = 9 * deviation_paper", "refuted"),
    ("M8", "errors", "n > 0", "clusters_x = 4", "inconclusive"),
    ("M9", "errors", "n > 0", "bias_theory = 2 * bias_theory", "refuted"),
    ("M9", "errors", INDEPENDENT_ROWS, "bias_paper = bias_paper / 9", "refuted"),
    ("M9", "errors", "n > 0", "min_expected_count = 1.0", "inconclusive"),
    ("M10", "exponents", INDEPENDENT_ROWS, "exponent_low = -0.01\nexponent_high = 0.01", "refuted"),
    (
        "M10",
        "exponents",
        "against == 'size_x'",
        "exponent_low = 0.0\nexponent_high = 0.0",
        "refuted",
    ),
    ("M10", "exponents", INDEPENDENT_ROWS, "exponent_high = 9.0", "inconclusive"),
    ("M11", "errors", "n > 0", "rms_mc = 2 * rms_mc", "refuted"),
    ("M11", "errors", "spread_leading == 0", "rms_mc = 0.0", "confirmed"),
    ("M12", "term_bounds", "rarer > 0", "square_theory = 0.0\nsquare_mc = 0.0", "confirmed"),
    ("M12", "term_bounds", "rarer > 0", "square_se = 0.1", "inconclusive"),
    ("M13", "errors", "size_x > 8", "sweeps = 'families'", "inconclusive"),
    ("M13", "errors", "n > 0", "bias_mc = 99.0", "confirmed"),
    ("M13", "errors", "n > 0", "bias_mc = 0.0", "refuted"),
    ("M15", "error_ratios", "n > 0", "spread_ratio = 1.0", "confirmed"),
    ("M15", "error_ratios", "n > 0", "spread_ratio = 99 * spread_ratio", "refuted"),
]


@pytest.mark.parametrize(("claim", "name", "rows", "change", "verdict"), MODIFICATIONS)
def test_claim_with_modified_evidence_changes_verdict(tables, claim, name, rows, change, verdict):
    assert RULES[claim](tables).verdict != verdict
    table = tables[name]
    selected_rows = table.query(rows)
    table.loc[selected_rows.index] = selected_rows.eval(change)
    assert RULES[claim](tables).verdict == verdict


def test_modifications_cover_every_claim():
    assert {claim for claim, *_ in MODIFICATIONS} == set(RULES)


def test_committed_simulation_agrees_with_theory(tables):
    errors = tables["errors"]
    hard_encoder_rows = errors.query("bias_se > 0").dropna(subset="bias_exact")
    assert (
        np.mean(
            abs(hard_encoder_rows.bias_mc - hard_encoder_rows.bias_exact)
            < 3 * hard_encoder_rows.bias_se
        )
        > 0.98
    )
    assert (errors.min_expected_count >= MIN_EXPECTED_COUNT).sum() > 500
    assert is_resolved(errors[errors.statistic.str.endswith("_loss")]).mean() >= 0.9
    assert not find_bound_failures(errors, "tighter").any()
