"""Each rule, on tables as theory gives them and on modified copies."""

import numpy as np
import pandas as pd
import pytest

from solving.claims import CLAIMS, format_upper_bound
from solving.count_local_minima import aggregate_outcomes
from solving.probe_trivial_points import count_fixed_points

RULES = {claim.id: claim.evaluate for claim in CLAIMS}
UNMODIFIED_VERDICTS = {
    "M1": "confirmed",
    "M2": "confirmed",
    "M3": "qualified",
    "M4": "refuted",
    "M19": "qualified",
}


@pytest.fixture
def tables():
    solution_columns = {"symmetric": [False, True] * 2, "loss": -1.0}
    alphas = np.array([0.1, 0.6, 1])
    columns = {
        "planes": solution_columns
        | {"alpha": 1, "residual": 1e-7, "slope": 1e-8, "slope_nearby": 0.5},
        "hardening": solution_columns
        | {"alpha": [1, 1, 0.001, 0.001], "from_rule": [0.1, 0.1, 0, 0]}
        | {"from_deterministic_loss": [0.1, 0.1, 0, 0], "from_plain_loss": 0.0},
        "trivial_points": {"kind": "uniform", "alpha": alphas, "moved": 0.0, "cost": 1 - alphas},
        "trivial_counts": {
            "clusters": [2, 3, 4] * 2,
            "symmetric": [False] * 3 + [True] * 3,
            "fixed_points": [3, 7, 15, 9, 49, 225],
        },
        "hessian": {"alpha": alphas, "error": 1e-7, "least": alphas - 1, "greatest": alphas}
        | {"claimed": ["maximum", "saddle", "saddle"]},
    }
    return {name: pd.DataFrame(values) for name, values in columns.items()}


CLAIMED_EIGENVALUES = "least = -1.0\ngreatest = alpha - 0.3"
# claim, table, row filter, assignment, and the expected verdict
MODIFICATIONS = [
    ("M1", "planes", "index == 1", "slope = 0.01", "refuted"),
    ("M1", "planes", "symmetric", "loss = 0.0", "inconclusive"),
    ("M1", "planes", "alpha > 0", "slope_nearby = 0.0", "inconclusive"),
    ("M2", "hardening", "index == 3", "from_rule = 0.2", "refuted"),
    ("M2", "hardening", "index == 2", "from_deterministic_loss = 0.2", "refuted"),
    ("M2", "hardening", "index == 0", "from_plain_loss = 0.001", "refuted"),
    ("M2", "hardening", "alpha < 1", "alpha = 0.5", "inconclusive"),
    ("M3", "trivial_points", "alpha > 0", "cost = 0.0", "confirmed"),
    ("M3", "trivial_points", "alpha < 1", "moved = 0.1", "refuted"),
    ("M3", "trivial_points", "alpha == 1", "cost = 0.1", "refuted"),
    ("M3", "trivial_points", "alpha < 1", "alpha = 1.0\ncost = 0.0", "inconclusive"),
    ("M4", "hessian", "alpha > 0", CLAIMED_EIGENVALUES, "confirmed"),
    ("M4", "hessian", "alpha > 0", f"{CLAIMED_EIGENVALUES}\nerror = 0.1", "qualified"),
    ("M19", "trivial_counts", "not symmetric", "fixed_points = 1", "confirmed"),
    ("M19", "trivial_counts", "symmetric", "fixed_points = clusters**2", "refuted"),
    ("M19", "trivial_counts", "clusters == 4", "clusters = 3", "inconclusive"),
]


@pytest.mark.parametrize(("claim", "name", "rows", "change", "verdict"), MODIFICATIONS)
def test_rule_on_modified_table_gives_expected_verdict(tables, claim, name, rows, change, verdict):
    assert RULES[claim](tables).verdict == UNMODIFIED_VERDICTS[claim]
    tables[name].update(tables[name].query(rows).eval(change))
    assert RULES[claim](tables).verdict == verdict


def test_curvature_evidence_names_each_disagreement(tables):
    evidence = RULES["M4"](tables).evidence
    assert "At α = 0.6 the point is a saddle, as the paper says." in evidence
    assert "At α = 0.1 the point is a saddle, not a maximum." in evidence
    assert "At α = 1 the point is a minimum, not a saddle." in evidence


def test_format_upper_bound_returns_next_power_of_ten():
    assert [format_upper_bound(value) for value in (0, 3e-7, 1e-6, 0.02)] == [
        "10⁻¹²",
        "10⁻⁶",
        "10⁻⁵",
        "0.1",
    ]


def test_fixed_point_counts_match_closed_form():
    for row in count_fixed_points().itertuples():
        assert row.fixed_points == (2**row.clusters - 1) ** (2 if row.symmetric else 1)


def test_aggregated_outcomes_exclude_trivial_optima():
    columns = {"best_loss": [-1, -1, 0], "best": [0.2, 0.6, 1], "trivial": 0.0, "starts": 100}
    row = aggregate_outcomes(pd.DataFrame(columns).assign(alpha=1, arm="moves")).iloc[0]
    assert (row.runs, row.best) == (200, pytest.approx(0.4))
    assert row.best_se == pytest.approx(np.sqrt(0.16 / 100 + 0.24 / 100) / 2)
