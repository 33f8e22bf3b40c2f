from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.neural_network import MLPClassifier

import gsib
from gsib.networks.layers import enumerate_binary_patterns
from gsib.networks.tasks import compute_bayes_weights, create_coupled_task

INPUTS = enumerate_binary_patterns(3)


def create_network(seed, widths, scale=3.0):
    rng = np.random.default_rng(seed)
    weights = [rng.normal(0, scale, shape) for shape in pairwise([3, *widths])]
    return weights, [rng.normal(size=width) for width in widths]


def compute_path_information(paths, first, second):
    def compute_path_entropy(*indices):
        merged_probabilities = Counter()
        for path, p in paths.items():
            merged_probabilities[tuple(path[index] for index in indices)] += p
        return -sum(p * np.log(p) for p in merged_probabilities.values() if p > 0)

    return (
        compute_path_entropy(first)
        + compute_path_entropy(second)
        - compute_path_entropy(first, second)
    )


@pytest.mark.parametrize("levels", [None, 2, 5])
def test_information_matches_sum_over_paths(levels):
    """`levels=None` selects Bernoulli units."""
    weights, biases = create_network(0, [3, 2, 1])
    table = np.random.default_rng(1).dirichlet(np.ones(16)).reshape(8, 2)
    paths = {(y, tuple(INPUTS[x])): p for (x, y), p in np.ndenumerate(table)}
    for weight, bias in zip(weights, biases, strict=True):
        prefixes = paths
        paths = {}
        for path, p in prefixes.items():
            activations = expit(path[-1] @ weight + bias)
            if levels:
                paths[*path, tuple(np.rint(activations * (levels - 1)) / (levels - 1))] = p
            else:
                for state in product([0, 1], repeat=len(bias)):
                    paths[*path, state] = p * np.where(state, activations, 1 - activations).prod()
    arguments = weights, biases, INPUTS
    chain = (
        gsib.quantised_chain(*arguments, levels) if levels else gsib.stochastic_chain(*arguments)
    )
    layers = chain.information(table, beta=2.5)
    for layer in (1, 2, 3):
        relevance, previous_relevance, i_x_y = (
            compute_path_information(paths, 0, index) for index in (layer + 1, layer, 1)
        )
        transmitted_information = compute_path_information(paths, layer, layer + 1)
        assert layers.loc[layer].to_dict() == pytest.approx(
            {
                "complexity": compute_path_information(paths, 1, layer + 1),
                "relevance": relevance,
                "transmitted": transmitted_information,
                "distortion": i_x_y - relevance,
                "captured": relevance / i_x_y,
                "criterion": transmitted_information + 2.5 * (previous_relevance - relevance),
            },
            abs=1e-12,
        )


@given(
    st.integers(0, 10**6),
    st.lists(st.integers(1, 5), min_size=1, max_size=4),
    st.sampled_from([0.1, 3, 300]),
    st.sampled_from([None, 2, 3, 30]),
    st.sampled_from(["logistic", "tanh", "relu", "identity"]),
)
def test_information_of_random_network_decreases_with_depth(
    seed, widths, scale, levels, activation
):
    arguments = *create_network(seed, widths, scale), INPUTS
    table = np.random.default_rng(seed).poisson(0.7, (8, 3)) + np.eye(8, 3)
    quantised_chain = gsib.quantised_chain(*arguments, levels, activation)
    for chain in quantised_chain, gsib.stochastic_chain(*arguments):
        layers = chain.information(table)
        assert np.diff(layers[["complexity", "relevance"]], axis=0).max() < 1e-12
        assert (layers.relevance <= layers.complexity + 1e-12).all()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("classes", "activation"), [(2, "logistic"), (3, "relu")])
def test_chain_output_matches_scikit_learn(classes, activation):
    labels = np.arange(8) % classes
    model = MLPClassifier((4,), activation, solver="lbfgs", max_iter=4, random_state=0)
    rounded_probabilities = model.fit(INPUTS, labels).predict_proba(INPUTS).round(1)
    codes = np.unique(rounded_probabilities, axis=0, return_inverse=True)[1]
    hidden_activations = np.maximum(INPUTS @ model.coefs_[0] + model.intercepts_[0], 0)
    if activation == "logistic":
        hidden_activations = expit(INPUTS @ model.coefs_[0] + model.intercepts_[0])
    output_chain = gsib.quantised_chain(
        model.coefs_[1:], model.intercepts_[1:], hidden_activations, 11
    )
    assert output_chain.information(np.eye(8)).complexity[1] == pytest.approx(
        gsib.mutual_information(np.eye(8)[codes])
    )
    stochastic_chain = gsib.stochastic_chain(
        model.coefs_[1:], model.intercepts_[1:], hidden_activations
    )
    assert stochastic_chain.channels[0] == pytest.approx(model.predict_proba(INPUTS))


def test_quantised_chain_with_relu_uses_observed_range():
    weights = [100 * np.array([[4.0], [2], [1]]), np.ones((1, 1))]
    chain = gsib.quantised_chain(weights, [[0], [0]], INPUTS, 8, "relu")
    assert chain.information(np.eye(8)).complexity[1] == pytest.approx(np.log(8))


@pytest.mark.parametrize(("coupling", "is_exact"), [(0, True), (0.5, False)])
def test_bayes_weights_give_posterior_only_for_independent_inputs(coupling, is_exact):
    task = create_coupled_task(2, coupling)
    weights, bias = compute_bayes_weights(task)
    posterior = task.joint[:, 1] / task.joint.sum(axis=1)
    assert np.allclose(expit(task.inputs @ weights + bias), posterior, atol=1e-13) == is_exact


def test_voting_task_has_uniform_inputs_and_eleven_posteriors():
    task = gsib.voting_task()
    assert task.inputs.shape == (4096, 12)
    assert task.joint.sum(axis=1) == pytest.approx(1 / 4096)
    assert len(np.unique(task.joint[:, 1].round(12))) == 11


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w, b: gsib.stochastic_chain(w, b[:1], INPUTS), "weights and biases"),
        (
            lambda w, b: gsib.stochastic_chain([w[0].T, w[1]], b, INPUTS),
            r"weights\[0\] .* got \(2, 3\)",
        ),
        (
            lambda w, b: gsib.stochastic_chain([w[0], w[1] * np.nan], b, INPUTS),
            r"weights\[1\] must be finite, got nan",
        ),
        (lambda w, b: gsib.stochastic_chain(w, b, INPUTS[0]), "inputs must be a non-empty matrix"),
        (lambda w, b: gsib.stochastic_chain(*create_network(0, [100, 1]), INPUTS), "too many"),
        (lambda w, b: gsib.quantised_chain(w, b, INPUTS, 1), "levels"),
        (lambda w, b: gsib.quantised_chain(w, b, INPUTS, 2, "swish"), "activation must be"),
        (lambda w, b: gsib.stochastic_chain(w, b, INPUTS).information(np.eye(4)), "8 rows.* got 4"),
        (lambda w, b: create_coupled_task(40, 0), "at most 10, got 40"),
    ],
)
def test_invalid_argument_raises_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call(*create_network(0, [2, 1]))
