import numpy as np
import pytest
from scipy.stats import ks_2samp

from fitted.linear import gaussian
from fitted.linear.gaussian import GaussianModel
from fitted.linear.locate_thresholds import OVERLAP_FORMULAS
from fitted.linear.thresholds import (
    predict_cca_overlap,
    predict_pca_overlap,
    predict_pls_overlap,
    predict_sample_size,
)


def create_covariance(model):
    covariance = np.eye(model.p + model.q)
    p = model.p
    covariance[0, 0] = covariance[p, p] = model.variance
    covariance[0, p] = covariance[p, 0] = model.correlation * model.variance
    return covariance


@pytest.mark.parametrize("n", [3, 12])
def test_draw_sample_has_scatter_distribution_of_direct_sample(n):
    model = GaussianModel(2, 3, 0.6, has_high_signal_variance=True)
    rng = np.random.default_rng(0)
    factor_samples = [np.hstack(model.draw_sample(n, seed)) / np.sqrt(2) for seed in range(1000)]
    direct_samples = rng.multivariate_normal(np.zeros(5), create_covariance(model), (1000, n))
    for statistic in (lambda z: z[:, 0] @ z[:, 2], lambda z: np.linalg.norm(z, 2)):
        assert (
            ks_2samp([*map(statistic, factor_samples)], [*map(statistic, direct_samples)]).pvalue
            > 0.001
        )


def test_information_fraction_of_random_directions_matches_closed_form():
    model = GaussianModel(3, 4, 0.7, has_high_signal_variance=True)
    u, v = np.split(np.random.default_rng(0).normal(size=7), [3])
    covariance = create_covariance(model)
    squared_correlation = (
        (u @ covariance[:3, 3:] @ v) ** 2
        / (u @ covariance[:3, :3] @ u)
        / (v @ covariance[3:, 3:] @ v)
    )
    assert model.compute_information_fraction((u, v)) == pytest.approx(
        np.log(1 - squared_correlation) / np.log(1 - 0.49)
    )


def test_gaussian_bottlenecks_return_cca_directions():
    rows = GaussianModel(6, 9, 0.6, has_high_signal_variance=True).draw_sample(60, 0)
    for actual, expected in zip(
        gaussian.fit_gaussian_bottlenecks(*rows), gaussian.fit_cca(*rows), strict=True
    ):
        assert abs(actual @ expected) == pytest.approx(
            np.linalg.norm(actual) * np.linalg.norm(expected)
        )


def test_predicted_thresholds_match_known_values():
    model = GaussianModel(100, 400, 0.6, has_high_signal_variance=True)
    assert predict_sample_size(predict_pca_overlap, model) == pytest.approx(100 / 1.5**2)
    assert predict_sample_size(predict_cca_overlap, model) == pytest.approx(825, abs=1)
    weak_model = GaussianModel(100, 400, 0.01, has_high_signal_variance=False)
    assert predict_sample_size(predict_pls_overlap, weak_model) == pytest.approx(
        200 / 0.01**2, rel=0.001
    )


@pytest.mark.parametrize("method", OVERLAP_FORMULAS)
def test_predicted_overlap_at_other_shape_and_correlation_matches_simulation(method):
    model = GaussianModel(120, 60, 0.75, has_high_signal_variance=method == "pca")
    n = round(4 * predict_sample_size(OVERLAP_FORMULAS[method], model))
    overlaps = [
        model.compute_overlap(gaussian.ESTIMATORS[method](*model.draw_sample(n, seed))[0])
        for seed in range(40)
    ]
    assert np.mean(overlaps) == pytest.approx(OVERLAP_FORMULAS[method](model, n), abs=0.04)
