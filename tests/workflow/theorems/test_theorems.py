from itertools import product
from math import isnan, log

import numpy as np
import pytest

import gsib
from theorems import bounds, check_inequalities
from theorems.model import BlockDistribution, Sample, find_collision_pairs

MODEL = BlockDistribution((32, 16, 8, 8), 0.6)
SETTINGS = {
    "class_sizes": [12, 2],
    "strength": 0.6,
    "delta": 0.05,
    "max_errors": 0,
    "failure_block_size": 2**15,
    "replicates": 3,
    "random_cases": 20,
}


def test_collision_pairs_follow_model_at_squared_strength():
    model = BlockDistribution((3, 1), 0.6, 100_000)
    counts = model.count_pairs(*find_collision_pairs(model.draw_sample(400_000, 0))).toarray()
    expected = model._replace(strength=0.36).block_joint
    assert counts / counts.sum() == pytest.approx(expected, abs=0.004)


def test_collision_pairs_are_first_two_observations():
    sample = Sample(np.arange(6), None, np.array([7, 3, 7, 7, 5, 3]))
    assert np.transpose(find_collision_pairs(sample)).tolist() == [[1, 5], [0, 2]]


def test_error_count_ignores_relabelling():
    labels = 3 - MODEL.class_labels
    labels[:2] = 0
    assert MODEL.count_errors(labels) == 2


def test_entropy_gap_bounds_every_accurate_encoder():
    model = BlockDistribution((6, 2), 0.6)
    encoders = map(np.array, product(range(2), repeat=8))
    entropies = [
        gsib.mutual_information(np.diag(np.bincount(labels)))
        for labels in encoders
        if model.count_errors(labels) <= 1
    ]
    assert max(entropies) <= log(2) - bounds.compute_entropy_gap(model, 1)


def test_lower_bounds_have_stated_orders():
    small_model, large_model = (MODEL._replace(block_size=size) for size in (2**26, 2**28))
    limit = bounds.compute_entropy_gap(large_model, 3) * large_model.symbol_count / log(2)
    assert bounds.compute_failure_sample_size(large_model, 3, 0.05) == pytest.approx(
        limit, rel=0.01
    )
    sizes = [bounds.compute_min_sample_size(model, 3, 0.5) for model in (small_model, large_model)]
    assert sizes[1] / sizes[0] == pytest.approx(2, rel=0.01)


def test_theorem_2_is_vacuous_for_equal_classes():
    assert isnan(bounds.compute_failure_sample_size(BlockDistribution((8, 8), 0.6, 2**20), 0, 0.05))


def test_checks_pass_and_detect_wrong_constant(monkeypatch):
    checks, _ = check_inequalities.tabulate_checks(SETTINGS, 0)
    assert len(checks) == 8
    assert not checks.violations.any()
    monkeypatch.setattr(bounds, "compute_kappa", lambda model: 1)
    checks, _ = check_inequalities.tabulate_checks(SETTINGS, 0)
    assert checks.set_index("inequality").violations["distance"] > 0
