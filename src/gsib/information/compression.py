"""A joint distribution composed with two fixed encoders."""

from functools import cached_property
from typing import Any

import numpy as np

from gsib.distributions.checks import FloatArray
from gsib.distributions.encoders import validate_encoder
from gsib.distributions.joint import Matrix, to_joint
from gsib.distributions.names import align_encoder, get_axis_names
from gsib.information.entropy import compute_entropy, compute_row_entropies
from gsib.information.statistics import H, Statistic


class Compression:
    """The Markov chain Tx ← X — Y → Ty. Memory is O((|X| + |Y|) × clusters), beside the joint.

    Parameters
    ----------
    table : array-like, sparse matrix, DataFrame or Mixture
        Counts or probabilities, with X on the rows.
    encoder_x, encoder_y : array-like
        p(tx|x) and p(ty|y), as integer labels or row-stochastic arrays. If an encoder and the
        table both have symbol names, they are aligned by name.

    Examples
    --------
    >>> pair = gsib.Compression([[3, 0], [2, 0], [0, 5]], [0, 0, 1], [0, 1])
    >>> pair.shape, pair.clusters
    ((3, 2), (2, 2))
    """

    def __init__(self, table: Any, encoder_x: Any, encoder_y: Any) -> None:
        self.joint = to_joint(table)
        self.shape = self.joint.shape
        names = get_axis_names(table)
        encoder_x = align_encoder(encoder_x, names.rows, "encoder_x")
        encoder_y = align_encoder(encoder_y, names.columns, "encoder_y")
        self.encoder_x = validate_encoder(encoder_x, self.shape[0], "encoder_x")
        self.encoder_y = validate_encoder(encoder_y, self.shape[1], "encoder_y")
        self.clusters: tuple[int, int] = self.encoder_x.shape[1], self.encoder_y.shape[1]
        self.is_hard = not any(isinstance(e, np.ndarray) for e in (self.encoder_x, self.encoder_y))

    def value(self, statistic: Statistic) -> float:
        """Compute the population value of a statistic.

        Parameters
        ----------
        statistic : Statistic

        Returns
        -------
        float
            Value in nats.

        Examples
        --------
        >>> pair = gsib.Compression([[4, 1], [1, 4]], [0, 1], [0, 1])
        >>> round(pair.value(gsib.I_TX_TY), 4)
        0.1927
        """
        return float(statistic.combine(self.entropies))

    @cached_property
    def probabilities(self) -> dict[H, FloatArray]:
        """The distribution of each non-linear entropy, with symbols on the rows."""
        return self.compute_marginals(self.encoder_x, self.encoder_y)

    def compute_marginals(self, q: Matrix, r: Matrix) -> dict[H, FloatArray]:
        """Return Σ_xy p(x,y) k(a|x,y) for the channel k of each entropy, with encoders q, r."""
        p_x_ty = self.joint.multiply_matrix(r)
        p_y_tx = self.joint.multiply_transposed(q)
        p_x = self.joint.multiply_matrix(np.ones(self.shape[1]))
        p_y = self.joint.multiply_transposed(np.ones(self.shape[0]))
        cluster_marginals = {H.TX: q.T @ p_x, H.TY: r.T @ p_y, H.TX_TY: q.T @ p_x_ty}
        return {H.X: p_x, H.Y: p_y, **cluster_marginals, H.TX_Y: p_y_tx, H.X_TY: p_x_ty}

    @cached_property
    def conditional_entropies(self) -> tuple[FloatArray, FloatArray]:
        """H(Tx|x) for each x, and H(Ty|y) for each y."""
        return compute_row_entropies(self.encoder_x), compute_row_entropies(self.encoder_y)

    @cached_property
    def entropies(self) -> FloatArray:
        """The nine entropies, in the order of `H`."""
        p = self.probabilities
        h_tx_given_x, h_ty_given_y = self.conditional_entropies
        linear_terms = p[H.X] @ h_tx_given_x, p[H.Y] @ h_ty_given_y
        return np.array([*(compute_entropy(cells) for cells in p.values()), *linear_terms])

    @cached_property
    def surprisals(self) -> dict[H, FloatArray]:
        """−ln p in every non-zero cell of `probabilities`, and 0 in the others."""
        return {term: -np.log(np.where(p > 0, p, 1)) for term, p in self.probabilities.items()}


def validate_compression(pair: Any) -> Compression:
    if not isinstance(pair, Compression):
        raise ValueError(
            f"pair must be gsib.Compression(table, encoder_x, encoder_y), got {type(pair).__name__}"
        )
    return pair
