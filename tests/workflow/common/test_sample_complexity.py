from math import log

import numpy as np
import pandas as pd
import pytest

from common import estimates
from common.sample_complexity import (
    estimate_required_samples,
    interpolate_log_sample_size,
    tabulate_sample_ratios,
    tabulate_scaling_exponents,
)
from common.sample_size_grid import SampleSizeGrid


def test_sample_size_interval_covers_true_value():
    sample_sizes = 2 ** np.arange(0, 5, 0.5)
    rng = np.random.default_rng(0)
    covered_count = 0
    for _ in range(200):
        scores = 1 - np.exp(-sample_sizes / 4) * rng.normal(1, 0.2, (8, len(sample_sizes)))
        estimate = estimates.compute_jackknife_estimate(
            interpolate_log_sample_size(sample_sizes, scores, 0.9)
        )
        _, low, high = estimate.to_interval_columns("n", np.exp).values()
        covered_count += low < 4 * log(10) < high
    assert 180 <= covered_count <= 198


@pytest.mark.parametrize("scores", [[0.2, 0.8], [0.95, 0.99], [0.95, 0.8]])
def test_target_outside_grid_is_not_extrapolated(scores):
    assert np.isnan(interpolate_log_sample_size([10, 20], np.tile(scores, (3, 1)), 0.9)).all()


def test_plateau_at_target_crosses_at_its_end():
    logs = interpolate_log_sample_size([10, 20, 40, 80], np.tile([0, 0.5, 0.5, 1], (3, 1)), 0.5)
    assert np.exp(logs) == pytest.approx(40)


def create_curve(method, required_size, sample_sizes, factors=(0.9, 1.0, 1.05, 1.1)):
    """Each replicate reaches a score of 1/2 at `required_size` times its factor."""
    rows = [
        (n, replicate, n / (n + required_size * factors[replicate]))
        for n in sample_sizes
        for replicate in range(len(factors))
    ]
    return pd.DataFrame(rows, columns=["n", "replicate", "share"]).assign(arm=method)


SAMPLE_SIZES = 2 ** np.arange(2, 16, 0.5)


def test_ratio_cancels_paired_noise():
    curves = pd.concat(
        [create_curve("simultaneous", 100, SAMPLE_SIZES), create_curve("rival", 700, SAMPLE_SIZES)]
    )
    row = tabulate_sample_ratios(curves, 0.5).iloc[0]
    assert (row.ratio_low, row.ratio_high) == pytest.approx((7, 7), rel=0.002)
    assert row.n_rival_high > 1.2 * row.n_rival_low


@pytest.mark.parametrize(
    ("simultaneous_size", "baseline_size", "bound", "ends"),
    [(128, 1e9, "lower", (2**8.5, np.inf)), (1e9, 128, "upper", (0, 2**-8.5))],
)
def test_crossing_beyond_grid_bounds_ratio(simultaneous_size, baseline_size, bound, ends):
    factors = (0.999, 1, 1.001)
    curves = [
        create_curve("simultaneous", simultaneous_size, SAMPLE_SIZES, factors),
        create_curve("rival", baseline_size, SAMPLE_SIZES, factors),
    ]
    row = tabulate_sample_ratios(pd.concat(curves), 0.5).iloc[0]
    assert row.bound == bound
    assert (row.ratio_low, row.ratio_high) == pytest.approx(ends, rel=0.01)


def test_two_crossings_beyond_grid_leave_ratio_unknown():
    curves = pd.concat(
        [create_curve("simultaneous", 1e8, SAMPLE_SIZES), create_curve("rival", 1e9, SAMPLE_SIZES)]
    )
    row = tabulate_sample_ratios(curves, 0.5).iloc[0]
    assert row.bound == "unknown"
    assert np.isnan(row.ratio)


def test_exponent_recovers_power_law_and_excludes_bounds():
    curves = pd.concat(
        create_curve(method, 10 * size**exponent, SAMPLE_SIZES).assign(size=size)
        for size in (4, 16, 64, 10**6)
        for method, exponent in [("simultaneous", 0.25), ("rival", 1)]
    )
    row = tabulate_scaling_exponents(curves, "size", 0.5).iloc[0]
    assert (row.exponent, row.exponent_rival) == pytest.approx((0.75, 1), abs=0.002)
    assert (row.sizes, row.largest) == (3, 64)
    assert np.isnan(tabulate_scaling_exponents(curves.query("size > 4"), "size", 0.5).exponent[0])


@pytest.mark.parametrize("initial_size", [4, 300, 10**5])
def test_grid_brackets_target_from_any_initial_size(initial_size):
    grid = SampleSizeGrid(lambda n, replicate: {"a": n / (n + 299 + replicate)}, 3, 4, 10**5)
    assert (
        grid.bracket_target("a", 0.5, initial_size) == grid.estimate_initial_size("a", 0.5) == 362
    )
    assert {256, 362} <= set(grid.get_curve("a").n)


def test_exponent_uses_largest_sizes_that_cover_span():
    curves = pd.concat(
        create_curve(method, required_size, SAMPLE_SIZES).assign(size=size)
        for size in (1, 4, 16, 32, 64, 256)
        for method, required_size in [("simultaneous", 20), ("rival", 20 * max(size, 16))]
    )
    row = tabulate_scaling_exponents(curves, "size", 0.5, span=16).iloc[0]
    assert (row.smallest, row.sizes) == (16, 4)
    assert row.exponent == pytest.approx(1, abs=0.002)


def test_grid_refinement_locates_step():
    grid = SampleSizeGrid(lambda n, replicate: {"a": float(n > 1050)}, 3, 4, 10**5)
    grid.bracket_target("a", 0.9, 100)
    grid.refine_steps("a", 0.9)
    assert np.exp(estimate_required_samples(grid.get_curve("a"), 0.9).logs[0]) == pytest.approx(
        1050, rel=0.045
    )
