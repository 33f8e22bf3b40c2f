"""Estimates, intervals and tests from held-out labels."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import binom, chi2_contingency, fisher_exact, ttest_1samp

import gsib
from gsib.analysis import dispersion, scoring
from gsib.analysis.splitting import Fold, Split


def create_cross_fit(fold_tables):
    """Score fixed encoders whose table of (Tx, Ty) in fold i is `fold_tables[i]`."""
    fold_tables = np.asarray(fold_tables, float)
    cells = np.arange(fold_tables[0].size)
    results = [
        scoring.FoldResult(fold_tables.sum(axis=0) - table, fold_tables, cells, table.ravel())
        for table in fold_tables
    ]
    return scoring.CrossFit(Split("counts", [None] * len(results)), results)


def create_single_fold(training_table, cells, counts, block=None):
    test_table = np.bincount(cells, counts).reshape(training_table.shape)
    fold = Fold(np.arange(len(cells)), counts, counts)
    result = scoring.FoldResult(training_table, test_table[None], cells, counts)
    return scoring.CrossFit(Split("counts" if block is None else "groups", [fold], block), [result])


@pytest.mark.parametrize(
    ("size", "strength", "n"), [(2, 0.05, 800), (4, 0.3, 150), (4, 0.9, 3000), (12, 0.3, 800)]
)
def test_estimate_information_fixed_encoders_covers_without_bias(size, strength, n):
    p = (1 - strength) / size**2 + strength * np.eye(size) / size
    draws = np.random.default_rng(0).multinomial(n, p.ravel(), (150, 5)).reshape(-1, 5, size, size)
    value, low, high = np.array(
        [scoring.estimate_information(create_cross_fit(d)) for d in draws]
    ).T
    expected = gsib.mutual_information(p)
    assert np.mean((low <= expected) & (expected <= high)) >= 0.92
    assert np.mean(high - low) < 2 * 4 * value.std()
    assert abs(value.mean() - expected) < 0.5 * value.std()


@given(
    arrays(
        np.int64, st.tuples(*[st.integers(1, 5)] * 2), elements=st.sampled_from([0, 1, 2, 9, 10**7])
    ).filter(np.any)
)
def test_estimate_information_any_table_lies_in_its_interval(counts):
    value, low, high = scoring.estimate_information(create_cross_fit([counts, counts[::-1]]))
    assert low <= value <= high


def test_compute_p_value_two_by_two_approximates_fishers_test():
    test_table = np.array([[90.0, 70], [75, 85]])
    cross_fit = create_single_fold(np.eye(2) * 20 + 10, np.arange(4), test_table.ravel())
    expected = fisher_exact(test_table, alternative="greater").pvalue
    assert scoring.compute_p_value(cross_fit) == pytest.approx(expected, abs=0.02)


def test_compute_p_value_sparse_null_keeps_its_level():
    p = np.outer(*[[0.8, 0.15, 0.05]] * 2).ravel()
    draws = np.random.default_rng(0).multinomial(20, p, (600, 5)).reshape(-1, 5, 3, 3)
    rejection_count = sum(scoring.compute_p_value(create_cross_fit(d)) <= 0.01 for d in draws)
    assert rejection_count <= binom.ppf(0.99, 600, 0.01)


def test_compute_p_value_groups_equals_students_test():
    matches = np.array([70, 40, 65, 55, 80, 45])  # of 100 observations in each group
    counts = np.column_stack([matches, 100 - matches, 100 - matches, matches]).ravel()
    cross_fit = create_single_fold(np.eye(2), np.tile(range(4), 6), counts, np.arange(6).repeat(4))
    expected = ttest_1samp(matches, 50, alternative="greater").pvalue
    assert scoring.compute_p_value(cross_fit) == pytest.approx(expected)


def test_sampling_variance_copies_within_a_block_do_not_reduce_it():
    cells = np.random.default_rng(0).choice(4, 600, p=[0.4, 0.1, 0.1, 0.4])
    single_fit = create_single_fold(np.eye(2), cells, np.ones(600))
    copied_fit = create_single_fold(np.eye(2), cells, np.full(600, 10), np.arange(600))
    expected = scoring.compute_sampling_variance(single_fit)
    assert scoring.compute_sampling_variance(copied_fit) == pytest.approx(expected, rel=0.01)


def test_estimate_difference_unequal_fits_widen_the_interval():
    strong_table, weak_table = np.eye(2) * 9000 + 1000, np.eye(2) * 4000 + 3500
    reference = create_cross_fit([weak_table] * 5)
    results = [
        create_cross_fit([table] * 5).results[0] for table in [strong_table] * 2 + [weak_table] * 3
    ]
    difference = scoring.estimate_difference(scoring.CrossFit(reference.split, results), reference)
    assert difference.value > 0.1
    assert difference.low < 0


def test_compute_table_p_value_dense_table_equals_pearsons_test():
    counts = np.random.default_rng(0).poisson(200, (5, 7))
    p_value = dispersion.compute_table_p_value(sp.csr_array(counts))
    assert p_value == pytest.approx(chi2_contingency(counts).pvalue, rel=0.01)
