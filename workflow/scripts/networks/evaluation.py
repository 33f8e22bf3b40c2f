"""Evaluation of trained networks on the population distribution, by the library, in nats."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import expit

import gsib
from common.job import Row
from gsib.distributions.checks import FloatArray
from gsib.distributions.encoders import encode_one_hot
from gsib.networks.layers import (
    LayerChain,
    compute_bernoulli_channel,
    compute_deterministic_channel,
    quantise_values,
)
from gsib.networks.plane import compute_prediction_distortion, estimate_decoder
from gsib.networks.tasks import Task
from networks.network import Network, compute_logits

MAX_LOGIT = 500  # keeps both predicted probabilities positive


def compute_stochastic_encoder(network: Network, inputs: FloatArray) -> FloatArray:
    """Return p(t|x) for a last layer of Bernoulli units."""
    return compute_bernoulli_channel(compute_logits(network, inputs.T).T)


def compute_threshold_encoder(network: Network, inputs: FloatArray) -> sp.csr_array:
    """Return p(t|x) for a last layer whose units are 1 where their logits are positive."""
    is_active = compute_logits(network, inputs.T) > 0
    return encode_one_hot(2 ** np.arange(len(is_active)) @ is_active)


def compute_output_encoder(
    network: Network, inputs: FloatArray, level_count: int | None = None
) -> sp.csr_array:
    """Return p(t|x) for the output probability, quantised to `level_count` levels if given."""
    outputs = compute_logits(network, inputs.T).T
    if level_count is not None:
        outputs = quantise_values(expit(outputs), level_count, 0, 1)
    return compute_deterministic_channel(outputs)[1]


def compute_excess_log_loss(network: Network, task: Task) -> float:
    """Return the log-loss of a network with one output, minus that of the Bayes posterior."""
    logits = compute_logits(network, task.inputs.T)[0].clip(-MAX_LOGIT, MAX_LOGIT)
    return compute_prediction_distortion(task.joint, expit(np.outer(logits, [-1, 1])))


class LayerEvaluator(NamedTuple):
    population: FloatArray
    optimal_losses: pd.Series  # the minimum of R/β + D, indexed by β
    sample_limit: gsib.SampleLimit | None  # None for networks trained on `population`

    def evaluate_chain(self, chain: LayerChain) -> Row:
        """Return the last layer's rate, distortion and excess log-loss; for a sample, ΔC and ΔG."""
        last_layer = chain.information(self.population).iloc[-1]
        metrics = {"complexity": last_layer.complexity, "distortion": last_layer.distortion}
        metrics["prediction_distortion"] = last_layer.distortion
        if self.sample_limit is not None:
            counts = self.sample_limit.sample.toarray()
            metrics["prediction_distortion"] += self._compute_decoding_loss(chain, counts)
            metrics |= self.sample_limit.gaps(chain).to_dict()
        return metrics

    def add_gap(self, beta: float, metrics: Row) -> Row:
        """Return `metrics` with `gap`, the excess of R/β + D over its minimum."""
        gap = metrics["complexity"] / beta + metrics["distortion"] - self.optimal_losses[beta]
        return {"beta": beta, "gap": gap} | metrics

    def _compute_decoding_loss(self, chain: LayerChain, counts: FloatArray) -> float:
        """Return the log-loss added by estimating the last layer's decoder from `counts`."""
        joint = self.population
        for channel in chain.channels:
            joint = channel.T @ joint
            counts = channel.T @ counts
        return compute_prediction_distortion(joint, estimate_decoder(counts))


def measure_bound_violations(chain: LayerChain, table: FloatArray, curve: pd.DataFrame) -> Row:
    """Return the largest violations of data processing (`gained`) and of `curve` (`beyond`)."""
    layers = gsib.against_limit(chain.information(table), curve)
    return {
        "layers": len(chain.channels),
        "gained": max(layers.relevance.diff().max(), 0.0),
        "beyond": max(-layers.excess_rate.min(), 0.0),
    }
