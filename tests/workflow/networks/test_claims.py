"""Each rule, on synthetic evidence in which its claim holds, and on modified copies of that."""

import numpy as np
import pandas as pd
import pytest

from networks.claims import CLAIMS

RULES = {claim.id: claim.evaluate for claim in CLAIMS if claim.figure}
BETAS = np.geomspace(1, 64, 200)


@pytest.fixture
def tables():
    columns = {
        "network_dependence": {
            "model": ["formula", "best unit"] * 2,
            "coupling": [0, 0, 1, 1],
            "dependence": [0, 0, 1, 1],
            "prediction_distortion": [0, 0, 0.4, 0.3],
        },
        "network_limit": {
            "beta": BETAS,
            "complexity": np.log(BETAS),
            "distortion": 1 / BETAS,
            "direct_distortion": 1 / BETAS,
            "effective_over_nominal": 1.1,
        },
        "network_onsets": {"source": ["symmetric", "random"] * 4, "sooner": 0.0},
        "network_bifurcations": {"sooner": [0.0] * 3},
        "network_checks": {"layers": [90], "gained": 0.0, "beyond": 0.0},
        "network_exponents": {
            "along": ["clusters", "size_x"] * 2,
            "encoder": ["fixed", "fixed", "fitted", "fitted"],
            "exponent": [1.0, 0.0] * 2,
            "exponent_se": 0.01,
            "span": 8,
            "replicates": 9,
        },
        "network_optima": {
            "n": [99, 999] * 2,
            "constant": [1, 1, 10, 10],
            "seeds": 9,
            "informative": [1.0, 1, 0, 0],
            "interior": [1.0, 1, 0, 0],
            "holds": [1.0, 1, 0, 0],
            "complexity": 1.0,
            "worst_case": 0.3,
            "true_distortion": 0.4,
        },
        "trained_advantage": {
            "beta": [3, 10, 30],
            "seeds": 9,
            "stochastic": 0.001,
            "stochastic_se": 0.0002,
            "best_deterministic": 0.01,
            "advantage": 0.02,
            "advantage_se": 0.001,
        },
        "trained_benefit": {
            "n": [99] * 3 + [999] * 3,
            "samples_per_input": [0.5] * 3 + [5] * 3,
            "rival": ["input", "ordinary", "cross_entropy"] * 2,
            "rival_kept": [np.nan, 1, np.nan] * 2,
            "seeds": 9,
            "compressed": 0.1,
            "compressed_se": 0.01,
            "rival_loss": 0.2,
            "rival_loss_se": 0.01,
            "benefit": 0.1,
            "benefit_se": 0.001,
        },
        "trained_gaps": {
            "training": ["bottleneck", "ordinary", "cross_entropy"] * 2 + ["layerwise"] * 4,
            "n": [99] * 3 + [999] * 3 + [np.nan] * 4,
            "beta": [3] * 6 + [3, 5, 10, 30],
            "gap": [0.01, 1, 0.1] * 2 + [0.001] * 4,
            "gap_se": 0.0001,
            "complexity": 0.9,
            "distortion": 0.2,
            "seeds": 9,
        },
        "layer_contrasts": {
            "control": ["midway", "before"],
            "among": "all",
            "tasks": 30,
            "tied_layers": 0.2,
            "share": 0.8,
            "share_low": 0.6,
            "share_high": 0.9,
        },
        "layer_gaps": {"features": [0, 8], "units": 3, "gap": [0.2, 0.001]},
        "layer_placements": {
            "event": ["nearest", "leaves", "leaves"],
            "tolerance": [np.nan, 0.001, 0.001],
            "among": ["all", "all", "later"],
            "tasks": 30,
            "share": 0.8,
            "share_low": 0.6,
            "share_high": 0.9,
        },
    }
    return {name: pd.DataFrame(table) for name, table in columns.items()}


ALL_ROWS = "index >= 0"
NULL_INTERVAL = "share_low = 0.1\nshare_high = 0.4"

# claim, table, row filter, assignment (None drops them), and the expected verdict
MODIFICATIONS = [
    ("T1", "network_dependence", "coupling == 0", "prediction_distortion = 0.01", "refuted"),
    ("T1", "network_dependence", "coupling == 1", "prediction_distortion = 0.0", "inconclusive"),
    ("T2", "network_limit", "index == 9", "direct_distortion = distortion + 0.001", "refuted"),
    ("T2", "network_limit", ALL_ROWS, "complexity = 1.1 * complexity", "refuted"),
    ("T2", "network_limit", "index > 5", None, "inconclusive"),
    ("T3", "network_onsets", "source == 'random'", "sooner = 0.05", "qualified"),
    ("T3", "network_onsets", "source == 'random'", "sooner = -0.05", "refuted"),
    ("T3", "network_onsets", "source == 'symmetric'", "sooner = 0.05", "refuted"),
    ("T3", "network_onsets", "source == 'random'", None, "inconclusive"),
    ("T4", "network_checks", ALL_ROWS, "gained = 1e-7", "refuted"),
    ("T4", "network_checks", ALL_ROWS, "beyond = 1e-4", "refuted"),
    ("T4", "network_checks", ALL_ROWS, "layers = 4", "inconclusive"),
    ("T5", "network_exponents", "encoder == 'fitted'", "exponent = 0.5", "qualified"),
    ("T5", "network_exponents", "along == 'size_x'", "exponent = 0.5", "refuted"),
    ("T5", "network_exponents", "along == 'size_x'", "exponent_se = 0.2", "inconclusive"),
    ("T5", "network_exponents", ALL_ROWS, "replicates = 2", "inconclusive"),
    ("T5", "network_exponents", ALL_ROWS, "span = 2", "inconclusive"),
    ("T6", "network_optima", "n == 99", "holds = 0.0", "qualified"),
    ("T6", "network_optima", ALL_ROWS, "holds = 0.5", "refuted"),
    ("T6", "network_optima", ALL_ROWS, "holds = 0.0\nseeds = 2", "inconclusive"),
    ("T6", "network_optima", ALL_ROWS, "holds = 0.0\nconstant = 1", "inconclusive"),
    ("T6", "network_optima", ALL_ROWS, "holds = 0.0\nconstant = constant**3", "inconclusive"),
    ("T6", "network_optima", ALL_ROWS, "informative = 0.0\nholds = 1.0", "inconclusive"),
    ("T7", "trained_advantage", ALL_ROWS, "best_deterministic = 0.001", "qualified"),
    ("T7", "trained_advantage", ALL_ROWS, "advantage = -0.02", "refuted"),
    ("T7", "trained_advantage", ALL_ROWS, "advantage_se = 0.02", "inconclusive"),
    ("T7", "trained_advantage", ALL_ROWS, "advantage = -0.02\nstochastic = 0.1", "inconclusive"),
    ("T7", "trained_advantage", ALL_ROWS, "seeds = 2", "inconclusive"),
    ("T8", "layer_contrasts", "control == 'before'", "share_low = 0.3", "qualified"),
    ("T8", "layer_contrasts", ALL_ROWS, "tied_layers = 0.6", "qualified"),
    ("T8", "layer_contrasts", ALL_ROWS, NULL_INTERVAL, "refuted"),
    ("T8", "layer_contrasts", ALL_ROWS, "share_low = 0.1", "inconclusive"),
    ("T8", "layer_contrasts", ALL_ROWS, "tasks = 4", "inconclusive"),
    ("T9", "trained_benefit", "rival == 'ordinary' and n > 99", "benefit = 0.0", "qualified"),
    ("T9", "trained_benefit", "rival == 'input'", "benefit = -0.1", "refuted"),
    ("T9", "trained_benefit", ALL_ROWS, "benefit = -0.1\nsamples_per_input = 5.0", "inconclusive"),
    ("T9", "trained_benefit", "rival == 'ordinary'", "benefit_se = 0.1", "inconclusive"),
    ("T9", "trained_benefit", "rival == 'ordinary'", "rival_kept = 0.5", "inconclusive"),
    ("T9", "trained_benefit", ALL_ROWS, "seeds = 2", "inconclusive"),
    ("T10", "layer_placements", "among == 'later'", NULL_INTERVAL, "qualified"),
    ("T10", "layer_placements", ALL_ROWS, NULL_INTERVAL, "refuted"),
    ("T10", "layer_placements", ALL_ROWS, "share_low = 0.1", "inconclusive"),
    ("T10", "layer_placements", ALL_ROWS, "tasks = 4", "inconclusive"),
    ("T11", "trained_benefit", "n == 99", "benefit = -0.1", "qualified"),
    ("T11", "trained_benefit", ALL_ROWS, "benefit = -0.1", "refuted"),
    ("T11", "trained_benefit", ALL_ROWS, "benefit = 0.0", "inconclusive"),
    ("T11", "trained_gaps", "training == 'bottleneck'", "gap = 0.5", "inconclusive"),
    ("T12", "network_limit", "index > 190", "effective_over_nominal = 3.0", "qualified"),
    ("T12", "network_limit", ALL_ROWS, "effective_over_nominal = 0.3", "refuted"),
    ("T12", "network_limit", "index > 5", None, "inconclusive"),
    ("T13", "trained_gaps", "n == 99", "complexity = 1.5", "qualified"),
    ("T13", "trained_gaps", ALL_ROWS, "distortion = 0.35", "refuted"),
    ("T13", "network_optima", ALL_ROWS, "informative = 0.0", "inconclusive"),
    ("T14", "trained_gaps", "beta == 5", "gap = 0.05", "qualified"),
    ("T14", "trained_gaps", "beta < 30", "gap = 0.05", "refuted"),
    ("T14", "trained_gaps", "beta == 3", "complexity = 0.0", "inconclusive"),
]


@pytest.mark.parametrize(("claim", "name", "rows", "change", "verdict"), MODIFICATIONS)
def test_rule_on_modified_table_gives_expected_verdict(tables, claim, name, rows, change, verdict):
    assert RULES[claim](tables).verdict == "confirmed"
    selected_rows = tables[name].query(rows)
    if change is None:
        tables[name] = tables[name].drop(selected_rows.index)
    else:
        tables[name].loc[selected_rows.index] = selected_rows.eval(change)
    assert RULES[claim](tables).verdict == verdict


@pytest.mark.parametrize("claim", ["T8", "T9", "T10", "T11", "T14"])
def test_rule_with_poorly_trained_networks_is_inconclusive(tables, claim):
    for name in "layer_placements", "layer_contrasts":
        tables[name] = tables[name].eval(NULL_INTERVAL)
    tables["trained_gaps"]["gap"] += 0.05
    tables["trained_benefit"]["benefit"] = -0.1
    assert RULES[claim](tables).verdict == "refuted"
    tables["layer_gaps"]["gap"] = tables["trained_advantage"]["stochastic"] = 0.1
    assert RULES[claim](tables).verdict == "inconclusive"


def test_modifications_include_refutation_of_every_claim():
    assert {claim for claim, *_, verdict in MODIFICATIONS if verdict == "refuted"} == set(RULES)


def test_claim_without_figure_is_not_tested():
    assert [claim.evaluate({}).verdict for claim in CLAIMS if not claim.figure] == ["not tested"]
