"""The formulas against values from separate dense code, and against exact enumeration."""

from itertools import combinations_with_replacement
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import entr
from scipy.stats import binom, multinomial

import gsib
from gsib import bounds
from gsib.distributions.sampling import generate_batches
from gsib.estimation.moments import create_second_order_variance_curve
from gsib.estimation.overlaps import compute_overlaps
from gsib.information.statistics import H

P = np.array([[0.4, 0.1], [0.15, 0.35]])
Q = np.array([[0.9, 0.1], [0.2, 0.8]])
R = np.array([[0.7, 0.3], [0.05, 0.95]])
ALPHA, BETA = (0.5, 0.8), 3
LOSSES = [gsib.gsib_loss(ALPHA, BETA), gsib.two_gib_loss(ALPHA, BETA)]
STATISTICS = [*LOSSES, gsib.I_TX_TY, gsib.I_TX_Y]


def compute_information(p):
    return entr(p.sum(0)).sum() + entr(p.sum(1)).sum() - entr(p).sum()


def compute_by_definition(counts, q, r, alpha=ALPHA, beta=BETA):
    """Compute `STATISTICS`, directly from Eq. 1–8."""
    p = counts / counts.sum()
    cost = sum(
        entr(marginal @ encoder).sum() - a * marginal @ entr(encoder).sum(1)
        for marginal, encoder, a in ((p.sum(1), q, alpha[0]), (p.sum(0), r, alpha[1]))
    )
    joint_term, x_term, y_term = (
        compute_information(q.T @ p @ r),
        compute_information(q.T @ p),
        compute_information(p @ r),
    )
    return np.array([cost - beta * joint_term, cost - beta * (x_term + y_term), joint_term, x_term])


def enumerate_samples(p, q, r, n):
    """Return the probability and the estimates of every sample of `n` pairs."""
    draws = combinations_with_replacement(range(p.size), n)
    counts = np.array([np.bincount(draw, minlength=p.size) for draw in draws])
    estimates = np.array([compute_by_definition(c.reshape(p.shape), q, r) for c in counts])
    return multinomial.pmf(counts, n, p.ravel()), estimates


@pytest.mark.parametrize(
    ("statistic", "value", "b1", "v1"),
    [
        (LOSSES[0], 0.734850, -0.651077, 0.084899),
        (LOSSES[1], 0.458863, -1.466299, 1.588822),
        (gsib.I_TX_TY, 0.027536, 0.062351, 0.009468),
        (gsib.I_TX_Y, 0.063641, 0.172908, 0.049714),
    ],
)
def test_moments_of_soft_example_match_reference(statistic, value, b1, v1):
    compression = gsib.Compression(P, Q, R)
    actual = (
        compression.value(statistic),
        gsib.bias(statistic, compression, 1),
        gsib.variance(statistic, compression, 1),
    )
    assert actual == pytest.approx((value, b1, v1), abs=1e-6)


def test_second_order_variance_matches_reference():
    compression = gsib.Compression(P, Q, R)
    actual = [
        1e6 * create_second_order_variance_curve(s, compression)(1000)
        for s in (gsib.I_TX_TY, LOSSES[0])
    ]
    assert actual == pytest.approx([0.028934, 0.316926], abs=1e-6)


@given(st.integers(0, 2**32), st.booleans(), st.booleans())
def test_overlaps_equal_the_sums_over_all_cells(seed, hard_x, hard_y):
    rng = np.random.default_rng(seed)
    p = rng.gamma(1, size=(4, 5)) * (rng.random((4, 5)) < 0.7) + np.eye(4, 5)
    p /= p.sum()
    q = np.eye(2)[rng.integers(2, size=4)] if hard_x else rng.dirichlet(np.ones(2), 4)
    r = np.eye(3)[rng.integers(3, size=5)] if hard_y else rng.dirichlet(np.ones(3), 5)
    x, y, no_x, no_y = np.eye(4), np.eye(5), np.ones((4, 1)), np.ones((5, 1))
    views = [(x, no_y), (no_x, y), (q, no_y), (no_x, r), (q, r), (q, y), (x, r)]
    scaled_channels = []
    for channel in (np.kron(*view) for view in views):
        mass = p.ravel() @ channel
        scaled_channels.append(
            np.sqrt(p.reshape(-1, 1)) * channel[:, mass > 0] / np.sqrt(mass[mass > 0])
        )
    expected = np.array(
        [[((a.T @ b) ** 2).sum() - 1 for b in scaled_channels] for a in scaled_channels]
    )
    assert compute_overlaps(gsib.Compression(p, q, r), list(H)[:7]) == pytest.approx(
        expected, abs=1e-10
    )


@pytest.mark.parametrize(
    ("table", "encoder", "n"),
    [
        (np.eye(2), [0, 1], 100),
        (np.ones((3, 3)), [0, 1, 1], 500),
        (np.ones((2, 2)), Q, 500),
        (np.kron(np.eye(2), np.ones((2, 2))), [0, 0, 1, 1], 500),
        (np.ones((200, 200)), np.arange(200) % 2, 5000),
    ],
)
@pytest.mark.parametrize(
    "statistic",
    [gsib.two_gib_loss(), gsib.gib_loss(0, 2), gsib.I_TX_Y, gsib.I_TX_Y - gsib.I_TY_X],
)
def test_rms_error_with_zero_leading_variance_matches_simulation(table, encoder, n, statistic):
    compression = gsib.Compression(table, encoder, encoder)
    errors = gsib.resample_errors(statistic, compression, n, 20_000 if n < 1000 else 1500).raw
    expected = np.sqrt((errors**2).mean())
    assert gsib.rms_error(statistic, compression, n) == pytest.approx(
        expected, rel=0.06, abs=0.01 / n
    )


def test_rms_error_with_undersampled_cells_matches_simulation():
    source = gsib.families.planted(2**15)
    compression, loss = gsib.Compression(source.joint, *source.labels(4)), gsib.two_gib_loss()
    expected = np.sqrt((gsib.resample_errors(loss, compression, 100).raw ** 2).mean())
    assert gsib.rms_error(loss, compression, 100) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("kind", [np.int16, np.int32, np.uint16])
def test_bounds_with_narrow_integers_do_not_overflow(kind):
    max_value = min(np.iinfo(kind).max, 2**31 - 1)
    loss, sizes = (
        gsib.two_gib_loss(1, 5) + gsib.gsib_loss(1, 5),
        [(max_value, max_value), (max_value, max_value), max_value],
    )
    narrow_sizes = [np.array(size, kind)[()] for size in sizes]
    for bound in (bounds.paper_bound, bounds.paper_bias, bounds.paper_rms, bounds.tighter_bound):
        assert bound(loss, *narrow_sizes) == bound(loss, *sizes)
    for bound in (bounds.paper_deviation, bounds.paper_spread, bounds.one_sample_change):
        assert bound(loss, *narrow_sizes[1:]) == bound(loss, *sizes[1:])
    compression = gsib.Compression(P, [0, 1], [0, 1])
    for formula in (gsib.bias, gsib.exact_bias, gsib.variance, gsib.rms_error):
        assert formula(loss, compression, kind(max_value)) == formula(loss, compression, max_value)


@pytest.mark.parametrize("shape", [(0, 4), (4.5, 4), (4, 4, 4), (-4, 4)])
def test_paper_bound_with_invalid_shape_raises(shape):
    with pytest.raises(ValueError, match="shape"):
        bounds.paper_bound(gsib.I_TX_Y, shape, (2, 2), 100)


def test_rms_error_at_independence_matches_chi_squared():
    compression = gsib.Compression(np.ones((2, 2)), [0, 1], [0, 1])
    assert gsib.variance(gsib.I_TX_TY, compression, 100) == 0
    assert gsib.rms_error(gsib.I_TX_TY, compression, 10**6) == pytest.approx(3**0.5 / 2e6, rel=1e-4)


@pytest.mark.parametrize(
    ("n", "joint_term", "one_sided"),
    [
        (100, 0.0518492, (0.243239, 0.809454, 0.917331)),
        (1000, 0.00454101, (0.0233231, 0.360651, 0.863093)),
        (10_000, 0.000450395, (0.00225658, 0.0408355, 0.478077)),
    ],
)
def test_exact_bias_of_planted_model_matches_reference(n, joint_term, one_sided):
    for size, expected in zip((16, 256, 4096), one_sided, strict=True):
        source = gsib.families.planted(size)
        compression = gsib.Compression(source.joint, *source.labels(4))
        assert compression.value(gsib.I_TX_TY) == pytest.approx(0.44584637)
        assert gsib.exact_bias(gsib.I_TX_TY, compression, n) == pytest.approx(joint_term, rel=2e-6)
        assert gsib.exact_bias(gsib.I_TX_Y, compression, n) == pytest.approx(expected, rel=3e-6)


@pytest.mark.parametrize("n", [1, 2, 5])
def test_exact_bias_equals_enumeration(n):
    p = np.array([[0.2, 0.0, 0.1], [0.05, 0.3, 0.05], [0.1, 0.1, 0.1]])
    q, r = np.eye(2)[[0, 1, 0]], np.eye(2)[[0, 1, 1]]
    weights, estimates = enumerate_samples(p, q, r, n)
    exact_biases = [gsib.exact_bias(s, gsib.Compression(p, q, r), n) for s in STATISTICS]
    assert exact_biases == pytest.approx(
        weights @ estimates - compute_by_definition(p, q, r), abs=1e-12
    )


def test_exact_bias_with_soft_encoders_raises():
    with pytest.raises(ValueError, match="hard encoders"):
        gsib.exact_bias(gsib.I_TX_TY, gsib.Compression(P, Q, R), 10)


@pytest.mark.parametrize("n", [1, 3, 9])  # fewer samples than cells, and more
@pytest.mark.parametrize(("q", "r"), [(Q, R), (np.eye(2), np.eye(2)), (np.eye(2), R)])
def test_resample_matches_enumerated_distribution(n, q, r):
    weights, estimates = enumerate_samples(P, q, r, n)
    compression, replicates = gsib.Compression(P, q, r), 20_000
    simulated_values = gsib.resample(STATISTICS, compression, n, replicates, seed=1)
    # Every row is the estimate of one possible sample, for all statistics at once.
    assert abs(simulated_values[:300, None] - estimates).max(axis=2).min(axis=1).max() < 1e-12
    errors = gsib.resample_errors(STATISTICS, compression, n, replicates, seed=1)
    population_values = compute_by_definition(P, q, r)
    assert errors.raw == pytest.approx(simulated_values - population_values, abs=1e-12)
    for values, expected in (
        (errors.controlled, estimates - population_values),
        (errors.raw**2, (estimates - population_values) ** 2),
    ):
        tolerance = 4.5 * values.std(axis=0) / replicates**0.5 + 1e-12
        assert (abs(values.mean(axis=0) - weights @ expected) < tolerance).all()


@pytest.mark.parametrize("family", gsib.families.FAMILIES)
@pytest.mark.parametrize("n", [50, 40_000])
@pytest.mark.parametrize("softness", [0, 0.3])
def test_resample_equals_plug_in_estimate_of_same_seed(family, n, softness):
    source = gsib.families.FAMILIES[family]((300, 70), seed=3)
    q, r = (gsib.encoders.softened(labels, softness) for labels in source.labels((5, 3)))
    simulated_values = gsib.resample(STATISTICS, gsib.Compression(source.joint, q, r), n, 1, seed=7)
    counts = gsib.sample(source.joint, n, seed=7).toarray()
    assert simulated_values[0] == pytest.approx(compute_by_definition(counts, q, r), abs=1e-10)


@pytest.mark.parametrize(
    ("shape", "cells", "clusters", "n"),
    [
        ((9, 7), 50, 3, 5000),  # cells, counted in a table
        ((40, 40), 60, 30, 200),  # cells, sorted
        ((60, 50), 2000, 3, 500),  # pairs, counted in a table
        ((900, 5), 2000, 4, 100),  # pairs, sorted on one side
        ((9000, 300), 40_000, 20, 20_000),  # the same, in several batches
    ],
)
@pytest.mark.parametrize("softness", [0, 0.3])
def test_resample_errors_match_recomputation_from_counts(shape, cells, clusters, n, softness):
    rng, replicates = np.random.default_rng(0), 12 if n < 10**4 else 2
    p = np.zeros(shape)
    p.flat[rng.choice(p.size, cells, replace=False)] = rng.dirichlet(np.ones(cells))
    labels = [gsib.encoders.random(size, clusters) for size in shape]
    q, r = (gsib.encoders.softened(side, softness) for side in labels)
    compression = gsib.Compression(p, q, r)
    terms = list(compression.probabilities)
    errors = gsib.resample_errors(
        map(gsib.Statistic.entropy, terms), compression, n, replicates, seed=2
    )
    counts, index = np.zeros((replicates, *shape)), 0
    for batch in generate_batches(compression.joint, n, replicates, seed=2):
        np.add.at(counts[index], (batch.x[0], batch.y[0]), batch.counts[0])
        index += batch.is_complete
    for table, raw_errors, controlled_errors in zip(
        counts, errors.raw, errors.controlled, strict=True
    ):
        sample_compression = gsib.Compression(table, q, r)
        cross_terms = [
            np.vdot(sample_compression.probabilities[term], compression.surprisals[term])
            for term in terms
        ]
        assert raw_errors == pytest.approx(
            (sample_compression.entropies - compression.entropies)[terms], abs=1e-10
        )
        assert controlled_errors == pytest.approx(
            sample_compression.entropies[terms] - cross_terms, abs=1e-10
        )


def test_control_variate_matches_theory_with_lower_variance():
    compression, n, replicates = gsib.Compression(P, Q, R), 10**5, 4000
    errors = gsib.resample_errors(STATISTICS, compression, n, replicates)
    predicted_biases = [gsib.bias(s, compression, n) for s in STATISTICS]
    assert errors.controlled.mean(axis=0) == pytest.approx(predicted_biases, rel=0.1)
    assert (errors.controlled.var(axis=0) * 1000 < errors.raw.var(axis=0)).all()
    variances = [gsib.variance(s, compression, n) for s in STATISTICS]
    assert errors.raw.var(axis=0) == pytest.approx(variances, rel=0.1)


def test_resample_with_more_replicates_extends_sequence():
    source = gsib.families.planted(64)
    compression = gsib.Compression(source.joint.p, *source.labels(32))
    short_run, long_run = (
        gsib.resample(LOSSES, compression, 700, replicates) for replicates in (70, 200)
    )
    assert short_run == pytest.approx(long_run[:70], abs=1e-12)
    assert len(np.unique(long_run[:, 0])) == 200


@pytest.mark.parametrize("family", ["planted", "zipf", "smooth", "independent"])
def test_moments_of_mixture_equal_those_of_table(family):
    source = gsib.families.FAMILIES[family]((24, 40), seed=0)
    q, r = (gsib.encoders.softened(labels, 0.2) for labels in source.labels((3, 5)))
    mixture, table = (gsib.Compression(joint, q, r) for joint in (source.joint, source.joint.p))
    for formula in (gsib.bias, gsib.variance, gsib.rms_error):
        for statistic in STATISTICS:
            assert formula(statistic, mixture, 9) == pytest.approx(formula(statistic, table, 9))


@pytest.mark.parametrize(("beta", "paper", "tighter"), [(1, 12.074, 0.14495), (5, 52.132, 1.14073)])
def test_bounds_of_gsib_loss_match_reference(beta, paper, tighter):
    arguments = gsib.gsib_loss(1, beta), (64, 64), (8, 8), 10**4
    assert bounds.paper_bound(*arguments) == pytest.approx(paper, abs=1e-3)
    assert bounds.tighter_bound(*arguments) == pytest.approx(tighter, abs=1e-5)


@pytest.mark.parametrize(("clusters", "n"), [(2, 25_262), (8, 464_968)])
def test_paper_bound_becomes_nonvacuous_at_reference_size(clusters, n):
    bound_below, bound_at_size = (
        bounds.paper_bound(gsib.I_TX_TY, (99, 99), (clusters, clusters), m) for m in (n - 1, n)
    )
    assert bound_at_size < log(clusters) < bound_below


@given(
    st.integers(0, 2**32),
    st.integers(1, 12),
    st.tuples(st.floats(0, 1), st.floats(0, 1)),
    st.floats(0, 8),
    st.sampled_from([0.02, 1.0]),
)
def test_one_sample_change_bounds_every_replacement(seed, n, alpha, beta, softness):
    rng = np.random.default_rng(seed)
    q, r = rng.dirichlet([softness] * 2, 3), rng.dirichlet([softness] * 3, 3)
    other_counts = rng.multinomial(n - 1, rng.dirichlet([0.2] * 9))
    values = [
        compute_by_definition((other_counts + unit_vector).reshape(3, 3), q, r, alpha, beta)
        for unit_vector in np.eye(9)
    ]
    losses = gsib.gsib_loss(alpha, beta), gsib.two_gib_loss(alpha, beta)
    for loss, change in zip(losses, np.ptp(values, axis=0), strict=False):
        assert change <= bounds.one_sample_change(loss, (2, 3), n) + 1e-12


@pytest.mark.parametrize("error", [10, 0.3, 0.001])
def test_samples_needed_returns_smallest_sufficient_n(error):
    compression = gsib.Compression(P, Q, R)
    n = gsib.samples_needed(LOSSES[1], compression, error)
    assert gsib.rms_error(LOSSES[1], compression, n) <= error
    assert n == 1 or gsib.rms_error(LOSSES[1], compression, n - 1) > error


@pytest.mark.parametrize("p", [0.3, 0.02, 0.999])
@pytest.mark.parametrize("n", [499, 502, 1700, 26_000])  # both sides of the switch to a series
def test_exact_bias_equals_the_binomial_sum(p, n):
    frequencies = np.arange(n + 1) / n
    expected = binom.pmf(np.arange(n + 1), n, p) @ (entr(frequencies) + entr(1 - frequencies))
    compression = gsib.Compression([[p], [1 - p]], [0, 1], [0])
    actual = gsib.exact_bias(gsib.I_TX_X, compression, n)
    assert actual == pytest.approx(expected - entr(p) - entr(1 - p), rel=1e-7)
