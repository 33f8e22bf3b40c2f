"""Points of the rate–distortion plane relative to the IB curve, in nats.

A `curve` is the result of `information_curve` with α = 1. The rate R is `complexity`, I(X;T),
and the `distortion` D is I(X;Y|T). Section numbers are those of Tishby and Zaslavsky (2015).
"""

from math import log, sqrt
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from gsib.distributions.checks import FloatArray, validate_count_matrix
from gsib.information.entropy import mutual_information
from gsib.networks.layers import LayerChain

MIN_RELEVANCE = 1e-12  # nats; a solution with less is trivial
RELEVANCE_TOLERANCE = 1e-8  # nats
MIN_POSITIVE = 1e-300  # floor of divisors and of logarithms' arguments
PSEUDOCOUNT = 0.5


def against_limit(layers: pd.DataFrame, curve: pd.DataFrame) -> pd.DataFrame:
    """Measure each layer's distance from the IB curve.

    Parameters
    ----------
    layers : DataFrame
        The result of `LayerChain.information`.
    curve : DataFrame
        The `information_curve` of the same table.

    Returns
    -------
    DataFrame
        `layers` with `excess_rate`, R − R(D), and `excess_distortion`, D − D(R), both measured to
        the curve's tangents; and `matched_beta`, at which the curve has the layer's distortion and
        the layer's R + βD is nearest the optimum (NaN beyond the curve's range).

    Examples
    --------
    >>> table = [[0.45, 0.05], [0.05, 0.45]]
    >>> layers = gsib.LayerChain([np.array([[1, 0], [0.5, 0.5]])]).information(table)
    >>> curve = gsib.information_curve(table, np.geomspace(1, 50, 100))
    >>> bool(gsib.against_limit(layers, curve).excess_rate[1] > 0.01)  # suboptimal channel
    True
    """
    curve = _validate_curve(curve)
    betas = curve.beta.to_numpy()
    curve_relevance = np.maximum.accumulate(curve.relevance.to_numpy())
    rate, relevance = layers[["complexity", "relevance"]].to_numpy().T
    excess = rate[:, None] - curve.complexity.to_numpy()
    excess -= betas * (relevance[:, None] - curve.relevance.to_numpy())
    last_trivial = max(np.searchsorted(curve_relevance, MIN_RELEVANCE) - 1, 0)
    log_matched_beta = np.interp(
        relevance, curve_relevance[last_trivial:], np.log(betas[last_trivial:]), np.nan, np.nan
    )
    return layers.assign(
        excess_rate=np.minimum(excess.min(axis=1), rate),
        excess_distortion=np.minimum((excess / betas).min(axis=1), layers.distortion),
        matched_beta=np.exp(log_matched_beta),
    )


def compute_prediction_distortion(table: Any, predicted: FloatArray) -> float:
    """Return E KL[p(y|x) ‖ predicted(y|x)], the log-loss in excess of the Bayes posterior's."""
    p = validate_count_matrix(table).toarray()
    if np.shape(predicted) != p.shape:
        raise ValueError(f"predicted must have shape {p.shape}, got {np.shape(predicted)}")
    return float(rel_entr(p, p.sum(axis=1, keepdims=True) * predicted).sum() / p.sum())


def estimate_decoder(counts: FloatArray) -> FloatArray:
    """Estimate p(y|t) from `counts`, one row per cluster, with additive smoothing."""
    return (counts + PSEUDOCOUNT) / (counts + PSEUDOCOUNT).sum(axis=1, keepdims=True)


class SampleLimit:
    """The empirical IB curve with the finite-sample bound of section III-B.

    Parameters
    ----------
    sample : array-like of shape (n_inputs, n_labels)
        Integer counts.
    curve : DataFrame
        The `information_curve` of `sample`.
    truth : array-like, optional
        The population distribution. Each encoder is evaluated on it, with one extra cluster for
        all inputs that `sample` lacks.
    constant : float
        The c of the bound, which the paper leaves open. The default is one bit.

    Attributes
    ----------
    curve : DataFrame
        `beta`, `complexity`, the training `distortion` D̂ and the `worst_case`,
        D̂ + c exp(R) |Y| / √n. Given `truth`, also `true_distortion`, I(X;Y|T), and
        `prediction_distortion`, the excess log-loss of the sample's decoder with pseudocount ½.
    optimum : Series
        The minimum (R*, D*) of `worst_case`, with linear interpolation between the curve's points.

    Examples
    --------
    >>> sample = [[450, 50], [50, 450]]
    >>> limit = gsib.SampleLimit(sample, gsib.information_curve(sample, [1, 2, 50]))
    >>> round(float(limit.optimum.complexity), 3)  # at n = 1,000 the optimum is one full bit
    0.693
    """

    def __init__(
        self, sample: Any, curve: pd.DataFrame, truth: Any = None, constant: float = log(2)
    ) -> None:
        self.sample = validate_count_matrix(sample)
        if (fractional_counts := self.sample.data[self.sample.data % 1 > 0]).size:
            raise ValueError(f"sample must hold integer counts, got {fractional_counts[0]}")
        if not 0 < constant < np.inf:
            raise ValueError(f"constant must be positive and finite, got {constant!r}")
        self.truth = None if truth is None else validate_count_matrix(truth)
        if self.truth is not None and self.truth.shape != self.sample.shape:
            raise ValueError(
                f"truth must have the shape of sample, {self.sample.shape}, got {self.truth.shape}"
            )
        self.constant = constant
        self._bound_scale = self.sample.shape[1] / sqrt(self.sample.sum())
        curve = _validate_curve(curve)
        self._check_encoder(curve.encoder.iloc[-1], curve.relevance.iloc[-1])
        distortion = (mutual_information(self.sample) - curve.relevance).clip(0)
        self.curve = curve[["beta", "complexity"]].assign(
            distortion=distortion, worst_case=self.compute_worst_case(curve.complexity, distortion)
        )
        if self.truth is not None:
            distortions = [self._evaluate_encoder(encoder, self.truth) for encoder in curve.encoder]
            self.curve[["true_distortion", "prediction_distortion"]] = distortions
        self.optimum = self.find_optimum(constant)

    def compute_worst_case(self, rate: Any, distortion: Any) -> Any:
        """Return the finite-sample bound at `rate` and training `distortion`."""
        return distortion + self.constant * self._bound_scale * np.exp(rate)

    def gaps(self, chain: LayerChain) -> pd.Series:
        """Compare a network's output layer with the optimum (R*, D*).

        Parameters
        ----------
        chain : LayerChain

        Returns
        -------
        Series
            `complexity_gap`, ΔC = R_N − R*, and three versions of ΔG: `training_gap`,
            `worst_case_gap` and, given `truth`, `true_gap`. Each is that distortion of the network
            minus the same distortion of the encoder at R*.
        """
        output = chain.information(self.sample).iloc[-1]
        worst_case = self.compute_worst_case(output.complexity, output.distortion)
        gaps = {
            "complexity_gap": output.complexity - self.optimum.complexity,
            "training_gap": output.distortion - self.optimum.distortion,
            "worst_case_gap": worst_case - self.optimum.worst_case,
        }
        if self.truth is not None:
            true_distortion = chain.information(self.truth).distortion.iloc[-1]
            gaps["true_gap"] = true_distortion - self.optimum.true_distortion
        return pd.Series(gaps)

    def _check_encoder(self, encoder: FloatArray, relevance: float) -> None:
        message = "curve must be the information curve of sample, but its last encoder has"
        if len(encoder) != self.sample.shape[0]:
            raise ValueError(f"{message} {len(encoder)} rows, not {self.sample.shape[0]}")
        actual_relevance = mutual_information(self.sample.T @ encoder)
        if abs(actual_relevance - relevance) > RELEVANCE_TOLERANCE:
            raise ValueError(
                f"{message} relevance {actual_relevance:.9g} on sample, not {relevance:.9g}"
            )

    def _evaluate_encoder(self, encoder: FloatArray, truth: Any) -> tuple[float, float]:
        """Return the distortion and the excess log-loss of `encoder` on `truth`."""
        is_unobserved = np.diff(self.sample.indptr)[:, None] == 0
        encoder = np.hstack([encoder * ~is_unobserved, is_unobserved])
        counts = (self.sample.T @ encoder).T
        counts[-1] = self.sample.sum(axis=0)
        joint = (truth.T @ encoder).T
        distortion = max(mutual_information(truth) - mutual_information(joint), 0.0)
        decoding_loss = compute_prediction_distortion(joint, estimate_decoder(counts))
        return distortion, distortion + decoding_loss

    def find_optimum(self, constant: float) -> pd.Series:
        """Return the `optimum` of the bound whose c is `constant`."""
        # On a segment of slope −s the bound is stationary at scale·exp(R) = s.
        scale = constant * self._bound_scale
        points = self.curve.drop(columns="beta").sort_values("complexity", kind="stable")
        rate = points.complexity.to_numpy()
        distortion = points.distortion.to_numpy()
        slope = -np.diff(distortion) / np.maximum(np.diff(rate), MIN_POSITIVE)
        stationary_rates = np.log(np.maximum(slope, MIN_POSITIVE)) - np.log(scale)
        candidates = np.append(rate, stationary_rates.clip(rate[:-1], rate[1:]))
        bounds = np.interp(candidates, rate, distortion) + scale * np.exp(candidates)
        optimal_rate = candidates[bounds.argmin()]
        optimum = points.apply(lambda column: np.interp(optimal_rate, rate, column))
        optimum["worst_case"] = bounds.min()
        return optimum


def _validate_curve(curve: pd.DataFrame) -> pd.DataFrame:
    """Return `curve` sorted by β."""
    invalid_betas = curve.beta[~curve.beta.between(0, np.inf, inclusive="neither")].tolist()
    if invalid_betas or curve.empty:
        raise ValueError(f"curve.beta must be non-empty, positive and finite, got {invalid_betas}")
    return curve.sort_values("beta", ignore_index=True)
