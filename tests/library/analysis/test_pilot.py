"""The number of samples that a pilot says it takes to find its clusters."""

from types import SimpleNamespace

import numpy as np
import pytest

import gsib
from gsib.analysis import sample_size
from gsib.analysis.findings import format_data_advice
from gsib.analysis.pilot import SampleSizeRange, estimate_required_samples
from gsib.analysis.scoring import Estimate
from gsib.planning.marginal_estimation import estimate_marginal_range


def estimate_from_tables(training_table, test_table, marginal):
    result = SimpleNamespace(training_table=training_table, test_table=np.array(test_table))
    cross_fit = SimpleNamespace(results=[result], overlap_factor=1, sample_size=np.sum(test_table))
    return estimate_required_samples(cross_fit, [marginal, marginal])


@pytest.mark.parametrize(
    ("family", "shape", "cluster_count", "strength", "n"),
    [
        ("planted", (300, 2000), 5, 0.3, 30_000),
        ("planted", (500, 500), 3, 0.6, 100_000),
        ("zipf", (1000, 200), 4, 0.5, 6000),
    ],
)
def test_samples_to_find_planted_table_contains_the_planned_size(
    family, shape, cluster_count, strength, n
):
    counts = gsib.sample(gsib.families.FAMILIES[family](shape, cluster_count, strength).joint, n)
    sizes = SampleSizeRange(**gsib.analyze(counts, cluster_count).summary["samples_to_find"])
    expected = gsib.plan(shape, cluster_count, strength, zipf=int(family == "zipf")).samples
    assert sizes.low < expected < sizes.high < 10 * sizes.low
    assert sizes.samples == pytest.approx(expected, rel=0.35)


def test_samples_to_find_below_the_threshold_is_not_given():
    counts = gsib.sample(gsib.families.planted((300, 2000), 5, 0.3).joint, 6000)
    assert gsib.analyze(counts, 5).summary["samples_to_find"] is None


@pytest.mark.parametrize("test_table", [[[3, 0], [0, 3]], [[50, 0], [50, 0]]])
def test_required_samples_uninformative_test_table_gives_no_range(test_table):
    assert estimate_from_tables(10.0 * np.eye(2), test_table, np.full(2, 60)) == SampleSizeRange()


@pytest.mark.parametrize("size", [2, 40])
@pytest.mark.parametrize("count", [100, 10**13])
def test_required_samples_noiseless_table_is_a_few_per_symbol(size, count):
    table = count * np.eye(size)
    assert size < estimate_from_tables(table, table, np.full(size, 2 * count)).samples < 10 * size


def test_marginal_range_allows_for_unobserved_symbols():
    counts = np.random.default_rng(0).poisson(0.8, 20_000)
    assert np.count_nonzero(counts) < 12_000
    marginal = estimate_marginal_range(counts[counts > 0]).median
    assert marginal.effective_size == pytest.approx(20_000, rel=0.1)


@pytest.mark.parametrize("exponent", [0.5, 0.75, 1])
@pytest.mark.parametrize("expected", [300, 2000])
def test_extrapolate_curve_power_law_contains_the_exact_size(exponent, expected):
    sizes = 1000 / 2 ** np.arange(5)
    values = 1 - 0.1 * (expected / sizes) ** exponent
    curve = [
        sample_size.CurvePoint(size, Estimate(*[values[0] - value] * 3), 1)
        for size, value in zip(sizes, values, strict=True)
    ]
    estimate = sample_size.extrapolate_curve(values[0], curve)
    assert estimate.low < expected < estimate.high


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        (SampleSizeRange(58123, 41000, 90400), "N ≈ 58,000 (likely range 41,000 to 90,000)"),
        (SampleSizeRange(low=1234), "at least N = 1,200"),
        (SampleSizeRange(), "cannot tell"),
    ],
)
def test_data_advice_states_each_kind_of_range(sizes, expected):
    summary = {"more_data": "yes", "max_clusters": 32, "last_doubling": None, "samples": 60}
    assert expected in format_data_advice(summary | {"samples_to_find": sizes._asdict()})


@pytest.mark.parametrize(("copy_count", "has_range"), [(1, True), (3, True), (100, False)])
def test_samples_to_find_repeated_counts_allows_for_them(copy_count, has_range):
    expected = gsib.plan(200, 3, 0.6).samples
    counts = copy_count * gsib.sample(gsib.families.planted(200, 3, 0.6).joint, 3 * expected, 0)
    sizes = gsib.analyze(counts, 3).summary["samples_to_find"]
    assert (sizes["samples"] is not None) == has_range
    assert sizes["low"] < copy_count * expected < (sizes["high"] or np.inf)
