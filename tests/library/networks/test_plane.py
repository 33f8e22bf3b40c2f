from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import rel_entr

import gsib
from gsib.networks.layers import enumerate_binary_patterns
from gsib.networks.plane import compute_prediction_distortion

NATS_PER_BIT = np.log(2)
SAMPLE = np.array([[45, 5], [5, 45]])


@pytest.fixture(scope="module")
def curve():
    return gsib.information_curve(SAMPLE, [2, 3, 12, *np.geomspace(1.2, 4, 400)])


def test_sample_limit_of_binary_symmetric_source_matches_closed_form(curve):
    limit = gsib.SampleLimit(SAMPLE, curve)
    points = limit.curve.set_index("beta").loc[[2, 3], ["complexity", "distortion"]] / NATS_PER_BIT
    expected = [[0.696433, 0.123771], [0.948951, 0.014409]]
    assert points.to_numpy() == pytest.approx(np.array(expected), abs=1e-5)
    assert limit.optimum.complexity / NATS_PER_BIT == pytest.approx(0.9819, abs=3e-4)
    assert limit.optimum.worst_case / NATS_PER_BIT == pytest.approx(0.3993, abs=1e-4)


def test_optimum_inside_linear_segment_is_interpolated():
    sample = 2 * np.eye(2)  # D = ln 2 − R, so with c = ⅔ the worst case is minimal at exp R = 1½
    limit = gsib.SampleLimit(sample, gsib.information_curve(sample, [0.5, 50]), constant=2 / 3)
    assert limit.optimum.complexity == pytest.approx(np.log(1.5))
    assert limit.optimum.worst_case == pytest.approx(np.log(2 / 1.5) + 1)


def test_sample_limit_assigns_unobserved_inputs_to_extra_cluster():
    sample, truth = [[3, 0], [0, 1], [0, 0], [0, 0]], np.array([[3, 1], [1, 3], [4, 0], [0, 4]])
    point = gsib.SampleLimit(sample, gsib.information_curve(sample, [50]), truth).curve.iloc[0]
    relevance = gsib.mutual_information([[3, 1], [1, 3], [4, 4]])
    assert point.true_distortion == pytest.approx(gsib.mutual_information(truth) - relevance)
    predicted = np.array([[7 / 8, 1 / 8], [1 / 4, 3 / 4], [0.7, 0.3], [0.7, 0.3]])
    assert point.prediction_distortion == pytest.approx(rel_entr(truth / 4, predicted).sum() / 4)


def test_gaps_of_identity_network_match_closed_form(curve):
    limit = gsib.SampleLimit(SAMPLE, curve, SAMPLE)
    gaps = limit.gaps(gsib.quantised_chain([[[9.0]]], [[0.0]], [[-1], [1]], 2)) / NATS_PER_BIT
    assert gaps.complexity_gap == pytest.approx(1 - 0.9819, abs=3e-4)
    assert gaps.worst_case_gap == pytest.approx(0.4 - 0.3993, abs=1e-4)
    assert gaps.training_gap == pytest.approx(0.2 * 2**0.9819 - 0.3993, abs=2e-4)
    assert gaps.true_gap == pytest.approx(gaps.training_gap)


def test_against_limit_matches_optimal_layer_to_its_beta(curve):
    encoder = gsib.information_curve(SAMPLE, [2.2]).encoder[0]
    suboptimal_encoder = np.hstack([encoder / 2, np.eye(2) / 2])
    optimal, suboptimal = (
        gsib.against_limit(gsib.LayerChain([channel]).information(SAMPLE), curve).loc[1]
        for channel in (encoder, suboptimal_encoder)
    )
    assert optimal.matched_beta == pytest.approx(2.2, abs=1e-3)
    assert 0 <= optimal.excess_distortion <= optimal.excess_rate < 1e-4
    assert suboptimal.excess_rate > suboptimal.excess_distortion > 1e-3


@given(st.integers(0, 10**6), st.lists(st.integers(1, 3), min_size=1, max_size=3))
def test_excess_rate_of_random_network_is_non_negative(seed, widths):
    rng = np.random.default_rng(seed)
    table = rng.gamma(0.5, size=(8, 3))
    weights = [rng.normal(0, 3, shape) for shape in pairwise([3, *widths])]
    network = weights, [rng.normal(size=width) for width in widths], enumerate_binary_patterns(3)
    curve = gsib.information_curve(table, np.geomspace(1, 100, 15))
    for chain in gsib.stochastic_chain(*network), gsib.quantised_chain(*network, 2):
        assert gsib.against_limit(chain.information(table), curve).excess_rate.min() > -1e-9


def test_excess_rate_of_infeasible_point_is_negative(curve):
    infeasible_layers = pd.DataFrame(
        {"complexity": [0.3], "relevance": [0.3], "distortion": [0.07]}
    )
    assert gsib.against_limit(infeasible_layers, curve).excess_rate[0] < -0.1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda curve: gsib.SampleLimit(SAMPLE / 100, curve), "integer counts, got 0.45"),
        (lambda curve: gsib.SampleLimit(SAMPLE, curve, np.eye(3)), "truth must have the shape"),
        (lambda curve: gsib.SampleLimit(SAMPLE, curve, constant=0), "constant"),
        (lambda curve: gsib.SampleLimit(SAMPLE, curve.assign(beta=np.inf)), "finite"),
        (lambda curve: gsib.SampleLimit(np.eye(3), curve), "2 rows, not 3"),
        (lambda curve: gsib.SampleLimit([[9, 2], [1, 9]], curve), "information curve of sample"),
        (
            lambda curve: compute_prediction_distortion(SAMPLE, np.ones(2)),
            "predicted must have shape",
        ),
    ],
)
def test_invalid_argument_raises_value_error(curve, call, message):
    with pytest.raises(ValueError, match=message):
        call(curve)
