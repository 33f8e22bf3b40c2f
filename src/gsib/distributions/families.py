"""Seeded families of joint distributions.

Every family takes `(size, groups, strength, seed)` and returns a `Source`. A function listed in
`FAMILIES` can be named in the workflow's config.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from gsib.distributions import encoders
from gsib.distributions.checks import (
    FloatArray,
    IntArray,
    Seed,
    expand_per_side,
    validate_fraction,
    validate_integer,
    validate_size_pair,
)
from gsib.distributions.joint import Joint, Mixture, Table

Size = int | tuple[int, int]
MAX_DIRICHLET_CELLS = 2**24
MAX_KNOT_COUNT = 16


class Source(NamedTuple):
    """A joint distribution, with each symbol's latent coordinate in [0, 1).

    Parameters
    ----------
    joint : Table or Mixture
    positions_x, positions_y : ndarray
        The latent coordinate of each symbol.
    """

    joint: Joint
    positions_x: FloatArray
    positions_y: FloatArray

    def labels(self, n_clusters: Size) -> tuple[IntArray, IntArray]:
        """Return the planted hard encoders.

        Parameters
        ----------
        n_clusters : int or (int, int)

        Returns
        -------
        labels_x, labels_y : ndarray of int

        Examples
        --------
        >>> labels_x, labels_y = gsib.families.planted((4, 6), groups=2).labels(2)
        >>> labels_y.tolist()
        [0, 1, 0, 1, 0, 1]
        """
        count_x, count_y = expand_per_side(n_clusters, "n_clusters")
        return encoders.planted(self.positions_x, count_x), encoders.planted(
            self.positions_y, count_y
        )


def planted(size: Size, groups: int = 4, strength: float = 0.6, seed: Seed = None) -> Source:
    """Create uniform blocks with p(a,b) = (1 − strength)/groups² + strength δ(a,b)/groups.

    Parameters
    ----------
    size : int or (int, int)
        Alphabet sizes.
    groups : int
        Number of latent classes. Symbol x is in class x mod `groups`.
    strength : float
        Fraction of the pairs whose classes are forced to match.
    seed : int, Generator or None
        If given, the symbols are permuted.

    Returns
    -------
    Source

    Examples
    --------
    >>> source = gsib.families.planted(64, groups=4, strength=0.6)
    >>> round(gsib.mutual_information(source.joint), 4)
    0.4458
    """
    return _create_block_source(size, groups, strength, seed, exponent=0)


def zipf(size: Size, groups: int = 4, strength: float = 0.6, seed: Seed = None) -> Source:
    """Create the blocks of `planted`, with the i-th symbol of each class weighted by 1/i.

    Parameters
    ----------
    size, groups, strength, seed
        As in `planted`.

    Returns
    -------
    Source

    Examples
    --------
    >>> source = gsib.families.zipf(4, groups=2)
    >>> source.joint.p.sum(axis=1).round(3).tolist()
    [0.333, 0.333, 0.167, 0.167]
    """
    return _create_block_source(size, groups, strength, seed, exponent=1)


def smooth(size: Size, groups: int = 4, strength: float = 0.6, seed: Seed = None) -> Source:
    """Create two rings whose nearby positions co-occur, with no true clusters.

    Parameters
    ----------
    size : int or (int, int)
        Alphabet sizes.
    groups : int
        Inverse width of the von Mises kernel, which is interpolated between 16 knots.
    strength : float
        Fraction of the pairs that follow the kernel; the others are independent.
    seed : int, Generator or None
        If given, the symbols are permuted.

    Returns
    -------
    Source

    Examples
    --------
    >>> source = gsib.families.smooth(64)
    >>> pair = gsib.Compression(source.joint, *source.labels(4))
    >>> round(pair.value(gsib.I_TX_TY), 3)
    0.187
    """
    strength = validate_fraction(strength, "strength")
    group_count = validate_integer(groups, "groups")
    positions = [(ranks + 0.5) / len(ranks) for ranks in _draw_ranks(size, seed)]
    components_x, components_y = (
        _create_hat_components(side_positions) for side_positions in positions
    )
    knots_x, knots_y = (np.arange(c.shape[0]) / c.shape[0] for c in (components_x, components_y))
    angles = 2 * np.pi * np.subtract.outer(knots_x, knots_y)
    kernel = np.exp(group_count**2 / 4 * (np.cos(angles) - 1))
    weights = (1 - strength) / kernel.size + strength * kernel / kernel.sum()
    return Source(Mixture(weights, components_x, components_y), *positions)


def dirichlet(size: Size, groups: int = 4, strength: float = 0.6, seed: Seed = 0) -> Source:
    """Draw a table uniformly from the simplex: dependence without structure.

    Parameters
    ----------
    size : int or (int, int)
        Alphabet sizes.
    groups, strength
        Ignored.
    seed : int, Generator or None

    Returns
    -------
    Source

    Examples
    --------
    >>> gsib.families.dirichlet((3, 5), seed=0).joint.shape
    (3, 5)
    """
    shape = _shape(size)
    if shape[0] * shape[1] > MAX_DIRICHLET_CELLS:
        raise ValueError(f"size must give at most {MAX_DIRICHLET_CELLS:,} cells, got {size!r}")
    return _create_unordered_source(Table(np.random.default_rng(seed).exponential(size=shape)))


def independent(size: Size, groups: int = 4, strength: float = 0.6, seed: Seed = 0) -> Source:
    """Draw p(x) p(y), with each symbol's weight uniform on [½, 1½].

    Parameters
    ----------
    size : int or (int, int)
        Alphabet sizes.
    groups, strength
        Ignored.
    seed : int, Generator or None

    Returns
    -------
    Source

    Examples
    --------
    >>> round(gsib.mutual_information(gsib.families.independent(8).joint), 9)
    0.0
    """
    rng = np.random.default_rng(seed)
    return _create_unordered_source(
        Mixture([[1]], *(rng.uniform(0.5, 1.5, (1, side)) for side in _shape(size)))
    )


FAMILIES: dict[str, Callable[..., Source]] = {
    family.__name__: family for family in (planted, zipf, smooth, dirichlet, independent)
}


def _shape(size: Size) -> tuple[int, int]:
    return validate_size_pair(size, "size")


def _draw_ranks(size: Size, seed: Seed) -> list[IntArray]:
    rng = np.random.default_rng(seed)
    return [np.arange(side) if seed is None else rng.permutation(side) for side in _shape(size)]


def _create_unordered_source(joint: Joint) -> Source:
    return Source(joint, *((np.arange(side) + 0.5) / side for side in joint.shape))


def _create_block_source(
    size: Size, groups: int, strength: float, seed: Seed, exponent: float
) -> Source:
    strength = validate_fraction(strength, "strength")
    group_count = validate_integer(groups, "groups")
    if group_count > min(_shape(size)):
        raise ValueError(f"groups={groups} requests more groups than symbols (size={size!r})")
    components, positions = [], []
    for ranks in _draw_ranks(size, seed):
        rank_in_group, group = np.divmod(ranks, group_count)
        coordinates = group, np.arange(len(ranks))
        components.append(sp.coo_array(((rank_in_group + 1.0) ** -exponent, coordinates)))
        positions.append((group + (rank_in_group + 0.5) / np.bincount(group)[group]) / group_count)
    weights = (1 - strength) / group_count**2 + strength * np.eye(group_count) / group_count
    return Source(Mixture(weights, *components), *positions)


def _create_hat_components(positions: FloatArray) -> sp.coo_array:
    """Return overlapping components that divide each symbol between its two nearest knots."""
    knot_count = min(MAX_KNOT_COUNT, len(positions))
    left_knot, fraction = np.divmod(positions * knot_count, 1)
    coordinates = (
        np.r_[left_knot, (left_knot + 1) % knot_count].astype(int),
        np.tile(np.arange(len(positions)), 2),
    )
    return sp.coo_array((np.r_[1 - fraction, fraction], coordinates))
