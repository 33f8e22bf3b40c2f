"""Closed-form regression and the descent's gradient, against brute force and scikit-learn."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cross_decomposition import CCA

from gsib.features.descent import Inputs, Solution, evaluate_soft_loss
from gsib.features.losses import Loss, compute_cluster_information
from gsib.features.regression import RIDGES, RidgeBasis, fit_canonical_variates


def draw_pair(row_count, feature_count):
    x, y = np.random.default_rng(0).normal(size=(2, row_count, feature_count))
    y[:, 0] += 2 * x[:, 1]
    return x - x.mean(axis=0), y - y.mean(axis=0)


def compute_correlation(first, second):
    return abs(np.corrcoef(first, second)[0, 1])


def test_fit_projection_scores_equal_refitting_without_each_row():
    x, y = draw_pair(40, 15)
    scores = RidgeBasis(x, [0.5], None).fit_projection(y.T[:1], 1).scores
    design = np.column_stack([x, np.ones(40)])
    penalty = np.diag([0.5 * 40] * 15 + [0])
    expected = []
    for index, row in enumerate(design):
        train, targets = np.delete(design, index, axis=0), np.delete(y[:, 0], index)
        expected.append(row @ np.linalg.solve(train.T @ train + penalty, train.T @ targets))
    assert compute_correlation(scores[0], expected) > 0.99999


@pytest.mark.parametrize(("feature_count", "storage"), [(80, np.asarray), (600, sp.csr_array)])
def test_fit_projection_with_groups_does_not_leak_between_duplicates(feature_count, storage):
    x, y = (side.repeat(3, axis=0) for side in draw_pair(120, feature_count))
    noise = y.T[5:6]
    leaked_correlation, held_out = (
        RidgeBasis(storage(x), RIDGES, groups).fit_projection(noise, 1).scores[0]
        for groups in (None, np.arange(120).repeat(3))
    )
    assert (
        compute_correlation(held_out, noise[0])
        < 0.3
        < compute_correlation(leaked_correlation, noise[0])
    )


def test_fit_canonical_variates_without_ridge_matches_scikit_learn():
    x, y = draw_pair(300, 10)
    projection, _ = fit_canonical_variates(*(RidgeBasis(m, [1e-9], None) for m in (x, y)), 1)
    expected = CCA(1, tol=1e-12).fit(x, y).transform(x)
    assert compute_correlation(x @ projection.weights[0], expected.T) > 0.999


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.floats(0, 1), st.sampled_from([2.0, 30.0, np.inf]), st.integers(0, 99))
def test_evaluate_soft_loss_gradient_matches_finite_difference(alpha, beta, seed):
    rng = np.random.default_rng(seed)
    inputs = [Inputs(side.T, np.copy, 1.0) for side in draw_pair(30, 11)]
    loss = Loss(compute_cluster_information, (alpha, 1), beta)
    # Dyadic values are exact in the single precision to which the weights are cast.
    weights, direction = rng.integers(-8, 9, size=(2, 2, 3, 11)) / 8
    step = 2.0**-16
    loss_above, loss_below = (
        evaluate_soft_loss(Solution(inputs, weights + offset * direction), loss)[0]
        for offset in (step, -step)
    )
    slope = np.vdot(evaluate_soft_loss(Solution(inputs, weights), loss)[1], direction)
    assert (loss_above - loss_below) / (2 * step) == pytest.approx(slope, abs=1e-6)
