"""Each estimator against its published definition, evaluated by another method."""

from decimal import Decimal, localcontext
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import digamma, gammaln
from scipy.stats import entropy, poisson
from sklearn.metrics import mutual_info_score
from sklearn.metrics.cluster import expected_mutual_information

import gsib
from gsib.information.estimators import ENTROPY_ESTIMATORS, CountHistogram, create_histogram

CORRECTED_ESTIMATORS = [name for name in ENTROPY_ESTIMATORS if name != "plug_in"]
TABLES = arrays(int, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 9)).filter(
    np.any
)
COUNTS = [[1, 1, 1, 2, 2, 5, 0, 0], [1, 1, 1, 4], [1, 7], [3, 4, 0], [1] * 6 + [0] * 40, [40, 38]]


def estimate_entropy(counts, estimator):
    return ENTROPY_ESTIMATORS[estimator](create_histogram(np.array(counts), len(counts)))


def compute_miller_madow(counts):
    return entropy(counts) + (np.count_nonzero(counts) - 1) / (2 * sum(counts))


def compute_grassberger(counts):
    n = np.array(counts)[np.nonzero(counts)]
    corrected_logs = digamma(n) + (-1.0) ** n * (digamma((n + 1) / 2) - digamma(n / 2)) / 2
    return np.log(n.sum()) - n @ corrected_logs / n.sum()


def compute_chao(counts):
    """The finite sums of Chao, Wang and Jost, whose cancellation needs extended precision."""
    n, f1, f2 = sum(counts), counts.count(1), counts.count(2)
    observed_term = sum(
        count / n * sum(1 / k for k in range(count, n)) for count in counts if count
    )
    if f1 == 0 or (f1, f2) == (1, 0):
        return observed_term
    with localcontext(prec=100):
        a = (
            Decimal(2 * f2) / ((n - 1) * f1 + 2 * f2)
            if f2
            else Decimal(2) / ((n - 1) * (f1 - 1) + 2)
        )
        remainder = -a.ln() - sum((1 - a) ** r / r for r in range(1, n))
        return observed_term + float(f1 * (1 - a) ** (1 - n) * remainder / n)


def compute_nsb(counts):
    """Adaptive quadrature over the prior mean entropy, in which the prior is uniform."""
    counts, size = np.array(counts), len(counts)

    def compute_integrand(prior_entropy, power):
        def compute_residual(log_a):
            return digamma(size * np.exp(log_a) + 1) - digamma(np.exp(log_a) + 1) - prior_entropy

        a = np.exp(brentq(compute_residual, -40, 40))
        total = counts.sum() + size * a
        log_evidence = gammaln(size * a) - gammaln(total) + (gammaln(counts + a) - gammaln(a)).sum()
        mean_entropy = digamma(total + 1) - (counts + a) @ digamma(counts + a + 1) / total
        return np.exp(log_evidence) * mean_entropy**power

    numerator, denominator = (
        quad(compute_integrand, 0, np.log(size), (power,), epsabs=0, epsrel=1e-7)[0]
        for power in (1, 0)
    )
    return numerator / denominator


REFERENCES = {
    "plug_in": entropy,
    "miller_madow": compute_miller_madow,
    "grassberger": compute_grassberger,
    "chao": compute_chao,
    "nsb": compute_nsb,
}


@pytest.mark.parametrize("counts", COUNTS)
@pytest.mark.parametrize("estimator", REFERENCES)
def test_entropy_matches_published_formula(estimator, counts):
    expected = REFERENCES[estimator](counts)
    assert estimate_entropy(counts, estimator) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("estimator", REFERENCES)
def test_information_combines_three_entropies(estimator):
    table = np.array([[3, 0, 1, 0], [1, 2, 0, 0], [0, 1, 6, 0]])
    rows, columns, cells = (
        REFERENCES[estimator](counts.tolist())
        for counts in (table.sum(axis=1), table.sum(axis=0), table.ravel())
    )
    for form in (table, sp.coo_array(table), pd.DataFrame(table)):
        estimate = gsib.mutual_information(form, estimator=estimator)
        assert estimate == pytest.approx(rows + columns - cells, abs=1e-6)


def test_shuffle_subtracts_mean_over_all_permutations():
    x, y = [0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 2, 2]
    null_mean = np.mean([mutual_info_score(x, permuted_y) for permuted_y in set(permutations(y))])
    estimate = gsib.mutual_information(pd.crosstab(np.array(x), np.array(y)), "shuffle")
    assert estimate == pytest.approx(mutual_info_score(x, y) - null_mean, abs=1e-12)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(TABLES, st.sampled_from([1, 100]))
def test_shuffle_matches_scikit_learn(table, scale):
    table = scale * table[table.any(axis=1)][:, table.any(axis=0)]
    expected = gsib.mutual_information(table) - expected_mutual_information(table, table.sum())
    assert gsib.mutual_information(table, "shuffle") == pytest.approx(expected, abs=1e-9)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(TABLES, st.sampled_from(CORRECTED_ESTIMATORS))
def test_information_is_invariant_to_transposing_and_reordering(table, estimator):
    expected = gsib.mutual_information(table, estimator)
    assert gsib.mutual_information(table.T[::-1], estimator) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("scale", [10**6, 10**10])
@pytest.mark.parametrize("estimator", CORRECTED_ESTIMATORS)
def test_information_converges_to_plug_in_for_large_counts(estimator, scale):
    table = scale * np.array([[5, 1, 0], [1, 3, 2]])
    expected = gsib.mutual_information(table)
    assert gsib.mutual_information(table, estimator) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("estimator", ["chao", "nsb"])
def test_entropy_of_undersampled_uniform_distribution_is_accurate(estimator):
    size, counts = 10**8, np.arange(1.0, 4)
    histogram = CountHistogram(counts, np.round(size * poisson.pmf(counts, 0.01)), size)
    assert ENTROPY_ESTIMATORS[estimator](histogram) == pytest.approx(np.log(size), abs=0.02)


@pytest.mark.parametrize("estimator", REFERENCES)
def test_entropy_of_stacked_histograms_matches_separate_calls(estimator):
    estimate = ENTROPY_ESTIMATORS[estimator]
    counts, multiplicities = np.array([1.0, 2, 5]), np.array([[9.0, 3, 1], [8, 0, 2]])
    expected = [estimate(CountHistogram(counts, row, 50)) for row in multiplicities]
    assert estimate(CountHistogram(counts, multiplicities, 50)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("table", "estimator", "message"),
    [
        ([[1, 2]], "jackknife", "estimator must be one of .* got 'jackknife'"),
        ([[1, 2], [0.5, 1]], "nsb", "integer counts, got 0.5 at row 1, column 0"),
        ([[1e300, 1]], "shuffle", "sum to at most"),
    ],
)
def test_invalid_arguments_raise(table, estimator, message):
    with pytest.raises(ValueError, match=message):
        gsib.mutual_information(table, estimator)
