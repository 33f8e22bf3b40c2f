"""A network as a Markov chain Y → X → h₁ → … → Ŷ, enumerated exactly, in nats.

Equation numbers are those of Tishby and Zaslavsky (2015).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import entr, expit, softmax

from gsib.distributions.checks import (
    FloatArray,
    validate_beta,
    validate_count_matrix,
    validate_integer,
)
from gsib.distributions.encoders import encode_one_hot
from gsib.information.entropy import compute_row_entropies, mutual_information

MAX_CHANNEL_CELLS = 2**25  # 270 MB of float64
MIN_INFORMATION = 1e-14  # nats; a smaller I(X;Y) is rounding error

# Each activation function with its range; None means the extreme of the layer's outputs.
ACTIVATIONS: dict[str, tuple[Callable[[FloatArray], FloatArray], float | None, float | None]] = {
    "logistic": (expit, 0.0, 1.0),
    "tanh": (np.tanh, -1.0, 1.0),
    "relu": (lambda preactivation: np.maximum(preactivation, 0.0), 0.0, None),
    "identity": (lambda preactivation: preactivation, None, None),
}


@dataclass(frozen=True)
class LayerChain:
    """The layers of a network as a Markov chain.

    Parameters
    ----------
    channels : sequence of arrays or sparse arrays
        The row-stochastic matrices p(hᵢ | hᵢ₋₁), from the input to the output.

    Examples
    --------
    >>> chain = gsib.LayerChain([np.array([[0.9, 0.1], [0.1, 0.9]])])
    >>> chain.information(np.eye(2)).relevance.round(3).tolist()
    [0.693, 0.368]
    """

    channels: Sequence[FloatArray | sp.csr_array]

    def information(self, table: Any, beta: float = 1.0) -> pd.DataFrame:
        """Compute the information-plane coordinates of every layer.

        Parameters
        ----------
        table : array-like of shape (n_inputs, n_labels)
            Joint counts or probabilities of X and Y.
        beta : float
            The trade-off parameter of `criterion`.

        Returns
        -------
        DataFrame
            One row per layer, from 0 (the input) to the output: `complexity` I(X;hᵢ), `relevance`
            I(Y;hᵢ), `distortion` I(X;Y|hᵢ), `transmitted` I(hᵢ₋₁;hᵢ), `captured` I(Y;hᵢ)/I(X;Y),
            and section III-A's `criterion`, I(hᵢ₋₁;hᵢ) + β I(Y;hᵢ₋₁|hᵢ).
        """
        if np.isinf(validate_beta(beta)):
            raise ValueError(f"beta must be finite for the layer criterion, got {beta}")
        joint = validate_count_matrix(table)
        input_count = self.channels[0].shape[0]
        if joint.shape[0] != input_count:
            raise ValueError(
                f"table must have {input_count} rows, one per input, got {joint.shape[0]}"
            )
        joint = joint / joint.sum()
        p_x = p_h = joint.sum(axis=1)
        rows = [(entr(p_x).sum(), mutual_information(joint), np.nan)]
        encoder = None
        for channel in self.channels:
            h_given_previous = p_h @ compute_row_entropies(channel)
            encoder = channel if encoder is None else encoder @ channel
            is_first = encoder is channel
            h_given_x = h_given_previous if is_first else p_x @ compute_row_entropies(encoder)
            joint = channel.T @ joint
            p_h = channel.T @ p_h
            h_layer = entr(p_h).sum()
            rows.append(
                (h_layer - h_given_x, mutual_information(joint), h_layer - h_given_previous)
            )
        complexity, relevance, transmitted_information = np.transpose(rows).clip(0)
        i_x_y = relevance[0]
        columns = {
            "complexity": complexity,
            "relevance": relevance,
            "transmitted": transmitted_information,
            "distortion": (i_x_y - relevance).clip(0),
            "captured": relevance / i_x_y if i_x_y > MIN_INFORMATION else np.nan,
            "criterion": transmitted_information - beta * np.diff(relevance, prepend=np.nan),
        }
        return pd.DataFrame(columns, pd.RangeIndex(len(rows), name="layer"))


def quantised_chain(
    weights: Sequence[Any],
    biases: Sequence[Any],
    inputs: Any,
    levels: int | None,
    activation: str = "logistic",
) -> LayerChain:
    """Build the chain of a network whose quantised activations feed the next layer.

    Parameters
    ----------
    weights, biases : sequences of arrays
        As scikit-learn's `coefs_` and `intercepts_`. The output is one sigmoid unit or a softmax.
    inputs : array-like of shape (n_inputs, n_features)
        One row per value of X.
    levels : int or None
        The number of quantisation levels of every unit, the output included. None disables it.
    activation : {"logistic", "tanh", "relu", "identity"}
        The activation function of the hidden units.

    Returns
    -------
    LayerChain

    Examples
    --------
    >>> chain = gsib.quantised_chain([[[2.0]]], [[0.0]], inputs=[[-1], [1]], levels=2)
    >>> chain.information(np.eye(2)).relevance.round(3).tolist()
    [0.693, 0.693]
    """
    if activation not in ACTIVATIONS:
        raise ValueError(f"activation must be one of {', '.join(ACTIVATIONS)}, got {activation!r}")
    states, layers = _validate_network(weights, biases, inputs)
    channels = []
    for depth, (weight, bias) in enumerate(layers, 1):
        is_hidden = depth < len(layers)
        activate, low, high = ACTIVATIONS[activation] if is_hidden else (_activate_output, 0, 1)
        values = activate(states @ weight + bias)
        if levels is not None:
            values = quantise_values(values, levels, low, high)
        states, channel = compute_deterministic_channel(values)
        channels.append(channel)
    return LayerChain(channels)


def stochastic_chain(weights: Sequence[Any], biases: Sequence[Any], inputs: Any) -> LayerChain:
    """Build the chain of a network of Bernoulli units, each 1 with its sigmoid's probability.

    Parameters
    ----------
    weights, biases, inputs
        As in `quantised_chain`. All 2^w states of a layer of w units are enumerated.

    Returns
    -------
    LayerChain
        Its last layer Ŷ is a label drawn from the output probabilities.

    Examples
    --------
    >>> chain = gsib.stochastic_chain([[[np.log(9)]]], [[0.0]], inputs=[[-1], [1]])
    >>> chain.channels[0].round(3).tolist()
    [[0.9, 0.1], [0.1, 0.9]]
    """
    states, layers = _validate_network(weights, biases, inputs)
    state_counts = [len(states), *(2 ** len(bias) for _, bias in layers[:-1])]
    for depth in range(1, len(state_counts)):
        if max(state_counts[0], state_counts[depth - 1]) * state_counts[depth] > MAX_CHANNEL_CELLS:
            raise ValueError(
                f"weights[{depth - 1}] has {len(layers[depth - 1][1])} units, too many to "
                f"enumerate: the layer's channel would exceed {MAX_CHANNEL_CELLS:,} cells"
            )
    channels = []
    for weight, bias in layers[:-1]:
        channels.append(compute_bernoulli_channel(states @ weight + bias))
        states = enumerate_binary_patterns(len(bias))
    weight, bias = layers[-1]
    output = _activate_output(states @ weight + bias)
    return LayerChain([*channels, output if len(bias) > 1 else np.hstack([1 - output, output])])


def compute_bernoulli_channel(preactivations: FloatArray) -> FloatArray:
    """Return p(h|input) = Π σ(u)^h σ(−u)^(1−h) ∝ exp(u·h), for one row u per input."""
    return softmax(preactivations @ enumerate_binary_patterns(preactivations.shape[1]).T, axis=1)


def compute_deterministic_channel(values: np.ndarray) -> tuple[np.ndarray, sp.csr_array]:
    """Return the distinct rows of `values`, and the channel that maps each row to its own."""
    axis = 0 if values.shape[1] > 1 else None  # sorting scalars is much faster than sorting rows
    states, state_indices = np.unique(values, axis=axis, return_inverse=True)
    return states.reshape(len(states), -1), encode_one_hot(state_indices.ravel())


def quantise_values(
    values: FloatArray, levels: int, low: float | None, high: float | None
) -> FloatArray:
    """Round to the nearest of `levels` evenly spaced values from `low` to `high` inclusive."""
    step_count = validate_integer(levels, "levels", 2) - 1
    low = values.min() if low is None else low
    span = (values.max() if high is None else high) - low
    return low + np.rint((values - low) / span * step_count) / step_count * span if span else values


def enumerate_binary_patterns(bit_count: int) -> FloatArray:
    """Return all 2^bit_count rows of zeros and ones, in ascending binary order."""
    return (np.arange(2**bit_count)[:, None] >> np.arange(bit_count)[::-1] & 1).astype(np.float64)


def _activate_output(preactivations: FloatArray) -> FloatArray:
    is_binary = preactivations.shape[1] == 1
    return expit(preactivations) if is_binary else softmax(preactivations, axis=1)


def _validate_network(
    weights: Sequence[Any], biases: Sequence[Any], inputs: Any
) -> tuple[FloatArray, list[tuple[FloatArray, FloatArray]]]:
    """Return `inputs`, and the weights and biases of each layer, as float arrays."""
    states = np.asarray(inputs, dtype=np.float64)
    if states.ndim != 2 or not states.size:
        raise ValueError(f"inputs must be a non-empty matrix, got shape {states.shape}")
    if not 0 < len(weights) == len(biases):
        raise ValueError(
            "weights and biases must have the same positive length, "
            f"got {len(weights)} and {len(biases)}"
        )
    check_finite(states, "inputs")
    layers = []
    width = states.shape[1]
    for index, parameters in enumerate(zip(weights, biases, strict=True)):
        weight, bias = (np.asarray(values, dtype=np.float64) for values in parameters)
        if bias.ndim != 1 or weight.shape != (width, bias.size):
            raise ValueError(
                f"weights[{index}] and biases[{index}] must have shapes ({width}, n_units) and "
                f"(n_units,), got {weight.shape} and {bias.shape}"
            )
        check_finite(weight, f"weights[{index}]")
        check_finite(bias, f"biases[{index}]")
        layers.append((weight, bias))
        width = bias.size
    return states, layers


def check_finite(values: Any, name: str) -> None:
    """Raise a ValueError that shows the first non-finite entry of the parameter `name`."""
    if (non_finite_values := np.extract(~np.isfinite(values), values)).size:
        raise ValueError(f"{name} must be finite, got {non_finite_values[0]}")
