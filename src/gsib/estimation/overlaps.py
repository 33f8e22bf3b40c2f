"""The covariances of the entropies' errors at order 1/N².

Entropy A is that of a channel k(a|x,y). The quadratic term of its error is −χ²_A / 2N, and
Cov[χ²_A, χ²_B] is twice their overlap,

    G_AB = Σ_ab E[k(a|x,y) k(b|x,y)]² / (p(a) p(b)) − 1.

Each channel is a product of a view of x and a view of y, so no sum runs over all pairs of cells.
"""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from gsib.distributions.checks import FloatArray, IntArray
from gsib.distributions.joint import Matrix, Mixture, compute_cell_products, to_dense
from gsib.information.compression import Compression
from gsib.information.statistics import H

MAX_EXPANDED_CELL_COUNT = 2**18  # of a mixture
MIN_PROBABILITY = 1e-150  # keeps products of two inverses finite


class View(Enum):
    """The function of one side that a channel outputs."""

    CONSTANT = auto()
    CLUSTER = auto()
    SYMBOL = auto()


VIEWS = {  # of X, and of Y
    H.X: (View.SYMBOL, View.CONSTANT),
    H.Y: (View.CONSTANT, View.SYMBOL),
    H.TX: (View.CLUSTER, View.CONSTANT),
    H.TY: (View.CONSTANT, View.CLUSTER),
    H.TX_TY: (View.CLUSTER, View.CLUSTER),
    H.TX_Y: (View.CLUSTER, View.SYMBOL),
    H.X_TY: (View.SYMBOL, View.CLUSTER),
}


class Channel(NamedTuple):
    """A channel oriented from one side. A view is an encoder, or None for the identity."""

    source_view: Matrix | None
    partner_view: Matrix
    inverse_probability: FloatArray  # 1/p(a), with the source side on the rows; 0 where p(a) = 0


def compute_overlaps(compression: Compression, terms: list[H]) -> FloatArray:
    """Return G_AB for all pairs of `terms`."""
    overlaps = np.empty((len(terms), len(terms)))
    for i, j in combinations_with_replacement(range(len(terms)), 2):
        overlaps[i, j] = overlaps[j, i] = _compute_overlap(compression, terms[i], terms[j])
    return overlaps


def _compute_overlap(compression: Compression, a: H, b: H) -> float:
    for side, multiply_matrix in enumerate(
        (compression.joint.multiply_matrix, compression.joint.multiply_transposed)
    ):
        if View.SYMBOL not in (VIEWS[a][1 - side], VIEWS[b][1 - side]):
            return (
                _contract_channels(
                    _create_channel(compression, a, side),
                    _create_channel(compression, b, side),
                    multiply_matrix,
                )
                - 1
            )
    # One outputs x and the other y. In a mixture their overlap is bounded by its rank and the
    # clusters, while G_AA grows with the alphabet, so in a large one it is omitted.
    if (
        isinstance(compression.joint, Mixture)
        and compression.shape[0] * compression.shape[1] > MAX_EXPANDED_CELL_COUNT
    ):
        return 0.0
    if VIEWS[a][0] is not View.SYMBOL:
        a, b = b, a
    channel_x, channel_y = _create_channel(compression, a, 0), _create_channel(compression, b, 1)
    p = compression.joint.p
    terms_x = p.data * compute_cell_products(
        p, channel_x.inverse_probability, to_dense(channel_x.partner_view) ** 2
    )
    terms_y = p.data * compute_cell_products(
        p, to_dense(channel_y.partner_view) ** 2, channel_y.inverse_probability
    )
    return float(terms_x @ terms_y) - 1


def _create_channel(compression: Compression, term: H, side: int) -> Channel:
    views = [
        {View.CONSTANT: np.ones((size, 1)), View.CLUSTER: encoder, View.SYMBOL: None}[view]
        for view, size, encoder in zip(
            VIEWS[term],
            compression.shape,
            (compression.encoder_x, compression.encoder_y),
            strict=True,
        )
    ]
    source_view, partner_view = views[side], views[1 - side]
    p = compression.probabilities[term]
    assert partner_view is not None
    if term == H.TX_TY and side == 1:
        p = p.T
    inverse_probability = np.divide(1, p, out=np.zeros(p.shape), where=p > MIN_PROBABILITY)
    return Channel(
        source_view, partner_view, inverse_probability.reshape(-1, partner_view.shape[1])
    )


def _contract_channels(
    a: Channel, b: Channel, multiply_matrix: Callable[[Matrix], FloatArray]
) -> float:
    """Return G_AB + 1 if no channel outputs the partner symbol; `multiply_matrix` sums it out."""
    total = 0.0
    for columns_a, columns_b, products in _generate_column_products(a.partner_view, b.partner_view):
        # E[k(a) k(b)] for each source symbol, without the source views.
        moments = multiply_matrix(products)
        if a.source_view is None or b.source_view is None:
            weighted_a = moments * _compute_inverse_weights(a)[:, columns_a]
            total += np.vdot(weighted_a, moments * _compute_inverse_weights(b)[:, columns_b])
            continue
        for column, i, j in zip(moments.T, columns_a, columns_b, strict=True):
            means = (a.source_view.T * column) @ b.source_view
            total += a.inverse_probability[:, i] @ (means**2 @ b.inverse_probability[:, j])
    return float(total)


def _compute_inverse_weights(channel: Channel) -> FloatArray:
    """Return Σ_t k(t|x)² / p(t,s) for each source symbol x and partner value s."""
    return (
        channel.inverse_probability
        if channel.source_view is None
        else channel.source_view**2 @ channel.inverse_probability
    )


def _generate_column_products(u: Matrix, v: Matrix) -> Iterator[tuple[IntArray, IntArray, Matrix]]:
    """Generate batches (i, j, u[:, i] v[:, j]) that cover every non-zero column product."""
    if u is v and not isinstance(u, np.ndarray):  # hard clusters do not overlap
        yield np.arange(u.shape[1]), np.arange(u.shape[1]), u
    elif v.shape[1] == 1:
        yield np.arange(u.shape[1]), np.zeros(u.shape[1], np.int64), u
    elif u.shape[1] == 1:
        yield np.zeros(v.shape[1], np.int64), np.arange(v.shape[1]), v
    else:
        for i in range(u.shape[1]):
            yield np.full(v.shape[1], i), np.arange(v.shape[1]), u[:, [i]] * v
