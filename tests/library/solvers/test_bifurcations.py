from functools import reduce

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.optimize import minimize_scalar
from scipy.special import rel_entr, softmax

import gsib

Z_CHANNEL = np.array([[0.5, 0], [0.25, 0.25]])
Z_CHANNEL_ONSET = np.log(2) / np.log(4 / 3)


def create_binary_channel(flip):
    return np.array([[1 - flip, flip], [flip, 1 - flip]]) / 2


@pytest.mark.parametrize("flips", [[0.1], [0.499], [0.1, 0.2], [0.1, 0.1001], [0.1, 0.2, 0.3]])
def test_critical_betas_of_product_are_those_of_factors(flips):
    expected = 1 / (1 - 2 * np.array(flips)) ** 2
    table = reduce(np.kron, map(create_binary_channel, flips))
    assert gsib.critical_betas(table, 2 * expected[-1]) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (Z_CHANNEL, [Z_CHANNEL_ONSET]),
        (np.kron(Z_CHANNEL, create_binary_channel(0.2)), [Z_CHANNEL_ONSET, 25 / 9]),
        (np.kron(create_binary_channel(0.1), create_binary_channel(0.1)), [1.5625]),
        (np.diag([1, 2, 7]), [1]),
        ([[3, 1, 0, 0], [1, 3, 0, 0], [0, 0, 1, 1]], [1, 4]),
        ([[9, 0, 1], [0, 0, 0], [1, 0, 9], [18, 0, 2], [2, 0, 18]], [1.5625]),
        (np.outer([1, 2, 3], [4, 5]), []),
        ([[1, 2]], []),
        ([[1], [2]], []),
    ],
)
def test_critical_betas_of_degenerate_tables_match_closed_form(table, expected):
    assert gsib.critical_betas(table, 30) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "table", [[[1e6, 1], [1, 3]], [[90, 5], [1, 4]], [[5, 1, 0, 3], [1, 1, 2, 0]], [[3, 1], [1, 4]]]
)
def test_first_critical_beta_is_minimum_divergence_ratio(table):
    p = np.array(table) / np.sum(table)
    p_x = p.sum(axis=1)
    rows = p / p_x[:, None]

    def compute_divergence_ratio(logit):
        s = softmax([0, logit])
        return rel_entr(s, p_x).sum() / rel_entr(s @ rows, p_x @ rows).sum()

    grid = np.linspace(-40, 40, 800)
    start = min(grid, key=compute_divergence_ratio)
    minimum = minimize_scalar(compute_divergence_ratio, bounds=(start - 0.1, start + 0.1)).fun
    assert gsib.critical_betas(table, 50) == pytest.approx([minimum], abs=1e-5)


def count_clusters_by_iteration(p, beta):
    p_x = p.sum(axis=1)
    rows = p / p_x[:, None]
    encoder = np.eye(len(p))
    for _ in range(5000):
        joint = encoder.T @ p + 1e-300
        decoder = joint / joint.sum(axis=1, keepdims=True)
        previous_encoder = encoder
        encoder = softmax(np.log(joint.sum(axis=1)) + beta * rows @ np.log(decoder).T, axis=1)
        if abs(encoder - previous_encoder).max() < 1e-13:
            break
    occupied_decoders = decoder[p_x @ encoder > 1e-7]
    return len(
        np.unique(
            (abs(occupied_decoders[:, None] - occupied_decoders).sum(axis=2) < 1e-3).argmax(axis=1)
        )
    )


@pytest.mark.parametrize(("seed", "shape"), [(0, (4, 4)), (1, (6, 2)), (2, (3, 7))])
def test_plain_iteration_gains_cluster_at_each_critical_beta(seed, shape):
    p = np.random.default_rng(seed).gamma(0.5, size=shape)
    frame = gsib.bifurcations(p, 30)
    assert len(frame) >= 2
    for count_before, row in enumerate(frame.itertuples(), 1):
        cluster_counts = [
            count_clusters_by_iteration(p / p.sum(), row.beta * f) for f in (0.97, 1.03)
        ]
        assert cluster_counts == [count_before, row.clusters]


def test_eigenvalue_beta_can_exceed_critical_beta():
    assert gsib.bifurcations(Z_CHANNEL, 10).eigenvalue_beta[0] == pytest.approx(3, rel=1e-6)
    assert np.isnan(gsib.bifurcations(Z_CHANNEL, 2.5).eigenvalue_beta[0])
    frame = gsib.bifurcations(np.kron(create_binary_channel(0.1), create_binary_channel(0.2)), 10)
    assert frame.eigenvalue_beta.to_numpy() == pytest.approx([1.5625, 25 / 9], rel=1e-6)
    assert list(frame.clusters) == [2, 4]


def test_critical_betas_resolve_insertion_near_split():
    rng = np.random.default_rng(72)
    table = rng.gamma(0.3, size=rng.integers(2, 7, 2))
    assert gsib.critical_betas(table, 3.3)[-1] == pytest.approx(3.23474, abs=1e-4)


@settings(max_examples=15)
@given(arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=4), elements=st.integers(0, 9)))
def test_critical_betas_are_invariant_and_bounded_by_eigenvalue(table):
    table = table + np.eye(*table.shape, dtype=int)
    betas = gsib.critical_betas(pd.DataFrame(table), 12.3)
    assert gsib.critical_betas(sp.coo_array(table[::-1, ::-1]), 12.3) == pytest.approx(betas, 1e-4)
    assert (np.diff(betas) > 0).all()
    scaled_table = table / np.sqrt(np.outer(table.sum(axis=1), table.sum(axis=0)).clip(1))
    second = [*np.linalg.svd(scaled_table, compute_uv=False), 0][1]
    if second**2 > 1 / 12:
        assert 1 <= betas[0] <= 1 / second**2 + 1e-6


def test_critical_betas_stop_at_max_beta():
    assert len(gsib.critical_betas(create_binary_channel(0.1), 1.5624)) == 0
    assert len(gsib.critical_betas(create_binary_channel(0.1), 1.5626)) == 1
    assert len(gsib.critical_betas(np.eye(2), 0.5)) == 0


@pytest.mark.parametrize(
    ("table", "max_beta", "message"),
    [
        (Z_CHANNEL, np.inf, "beta must be finite"),
        (Z_CHANNEL, -1, "beta must be a number"),
        ([[1, -1], [1, 1]], 5, "row 0, column 1"),
        (sp.eye_array(2000), 5, "limited to"),
    ],
)
def test_invalid_input_raises_error_with_cause(table, max_beta, message):
    with pytest.raises(ValueError, match=message):
        gsib.critical_betas(table, max_beta)


def test_optimal_clusters_match_closed_form():
    clusters = gsib.optimal_clusters(create_binary_channel(0.1), [2, 0.5, 1.5])
    assert list(clusters.beta) == [0.5, 1.5, 2, 2]
    assert list(clusters.mass) == pytest.approx([1, 1, 0.5, 0.5])
    assert clusters.eigenvalue[0] == pytest.approx(0.8**2)
    asymmetry = clusters.decoder[3][1] - clusters.decoder[3][0]
    assert 0 < asymmetry == pytest.approx(0.8 * np.tanh(2 * 0.8 * np.arctanh(asymmetry)))


def test_information_curve_matches_optimal_clusters():
    p = gsib.voting_task().joint
    betas = [2, 6, 10, 30, 120]
    rows = p / p.sum(axis=1, keepdims=True)
    for point in gsib.information_curve(p, betas).itertuples():
        clusters = gsib.optimal_clusters(p, [point.beta])
        divergences = rel_entr(rows[:, None], np.stack(clusters.decoder)).sum(axis=2)
        minimum = -np.log(np.exp(-point.beta * divergences) @ clusters.mass.to_numpy()).mean()
        assert point.loss + point.beta * gsib.mutual_information(p) == pytest.approx(
            minimum, abs=1e-6
        )
