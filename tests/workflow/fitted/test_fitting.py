from itertools import product
from math import log

import numpy as np
import pytest
import scipy.sparse as sp
from scipy import stats

import gsib
from fitted import fitting
from fitted.methods import METHODS
from gsib import families

BOTTLENECK_METHODS = tuple(name for name in METHODS if name != "propagation")
PLANTED_INFORMATION = 0.44584637  # I(X;Y) for four classes at strength 0.6


def compute_relevance(table, encoders):
    return gsib.Compression(table, *encoders).value(gsib.I_TX_TY)


@pytest.mark.parametrize("start", ["spectral", "random"])
def test_fit_methods_on_tied_counts_ignores_symbol_order(start):
    # The classes are contiguous ranges of symbols; the counts are all tied and independent of them.
    classes = np.arange(200) // 100
    population = (classes[:, None] == classes).astype(float)
    for seed in range(4):
        counts = sp.csr_array(np.eye(200, dtype=int)[np.random.default_rng(seed).permutation(200)])
        for method, encoders in fitting.fit_methods(
            counts, 2, seed, start, methods=BOTTLENECK_METHODS
        ).items():
            assert compute_relevance(population, encoders) < 0.01 * log(2), method


def test_fit_methods_passes_equal_search_parameters_to_every_estimator(monkeypatch):
    calls = []
    for estimator in (gsib.Bottleneck, gsib.SymmetricBottleneck):

        def record_parameters(self, table, fit=estimator.fit):
            calls.append(self.get_params() | {"bias_correction": None})
            return fit(self, table)

        monkeypatch.setattr(estimator, "fit", record_parameters)
    fitting.fit_methods(
        gsib.sample(families.planted(16).joint, 200),
        3,
        0,
        "random",
        trial_count=2,
        methods=BOTTLENECK_METHODS,
    )
    assert calls == [calls[0] | {"init": "random", "n_trials": 2, "n_clusters": 3}] * 7


def test_fit_methods_on_large_sample_retains_all_information():
    source = families.planted((40, 12), seed=1)
    fits = fitting.fit_methods(gsib.sample(source.joint, 20_000), 4, 0, methods=tuple(METHODS))
    for method in METHODS:
        assert compute_relevance(source.joint, fits[method]) == pytest.approx(PLANTED_INFORMATION)


def test_fit_methods_assigns_unobserved_symbol_to_largest_cluster():
    source = families.planted(64, seed=1)
    counts = gsib.sample(source.joint, 90)
    marginal = counts.sum(axis=1)
    assert (marginal == 0).any()
    for encoder, _ in fitting.fit_methods(counts, 4, 0, methods=BOTTLENECK_METHODS).values():
        labels = encoder if encoder.ndim == 1 else encoder.argmax(axis=1)
        weights = np.bincount(labels, marginal)
        assert (weights[labels[marginal == 0]] == weights.max()).all()


def test_fit_methods_at_finite_beta_matches_complexity():
    counts = gsib.sample(families.smooth(32).joint, 3000)
    fits = fitting.fit_methods(counts, 4, 0, beta=18)
    simultaneous, independent = (
        gsib.Compression(counts, *fits[method]) for method in ("simultaneous", "independent")
    )
    assert 1 < simultaneous.value(fitting.COMPLEXITY) < 2 * log(4) - 0.1
    assert independent.value(fitting.COMPLEXITY) == pytest.approx(
        simultaneous.value(fitting.COMPLEXITY), abs=0.01
    )


@pytest.mark.parametrize(("size", "cluster_count"), [(16, 4), (1024, 6), (1024, 2)])
def test_best_known_encoders_of_planted_table_match_closed_form(size, cluster_count):
    optima = fitting.find_best_known_encoders(families.planted(size, seed=3), 4, cluster_count, 0)
    two_cluster_information = log(2) - stats.entropy([0.8, 0.2])
    assert optima["simultaneous"].value(gsib.I_TX_TY) == pytest.approx(
        two_cluster_information if cluster_count == 2 else PLANTED_INFORMATION
    )


def test_corrected_method_minimises_loss_with_miller_madow_terms():
    counts = gsib.sample(families.planted((24, 16)).joint, 300)
    models = [gsib.Bottleneck(3, bias_correction=True).fit(side) for side in (counts, counts.T)]
    compression = gsib.Compression(counts, *(model.labels_ for model in models))
    loss = METHODS["corrected"].loss
    correction = sum(
        weight * (np.count_nonzero(compression.probabilities[term]) - 1) / (2 * 300)
        for term, weight in loss.terms.items()
    )
    expected = compression.value(loss) + correction
    assert sum(model.loss_ for model in models) == pytest.approx(expected)


def test_double_clustering_compresses_y_optimally_against_clusters_of_x():
    methods = "independent", "double_clustering"
    improvements = []
    for seed in range(6):
        counts = gsib.sample(families.dirichlet((6, 7), seed=seed).joint, 500)
        fits = fitting.fit_methods(counts, 2, 0, trial_count=8, methods=methods)
        encoder_x, _ = fits["double_clustering"]
        np.testing.assert_array_equal(encoder_x, fits["independent"][0])
        expected = max(
            compute_relevance(counts, (encoder_x, np.array([0, *labels])))
            for labels in product(range(2), repeat=6)
        )
        assert compute_relevance(counts, fits["double_clustering"]) == pytest.approx(expected)
        improvements.append(expected - compute_relevance(counts, fits["independent"]))
    assert max(improvements) > 1e-3
