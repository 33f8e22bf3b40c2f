"""The planted block model: its samples, and the population scores of fitted encoders."""

from collections.abc import Iterable
from functools import cache, cached_property
from math import exp, log, nan
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.optimize import brentq

import gsib
from fitted.gain.grid import Case, Score
from gsib.distributions.checks import FloatArray, IntArray

PREFERRED_SPIKE_PROBABILITY = 0.3  # of bit i in a word of class i mod k
BACKGROUND_SPIKE_PROBABILITY = 0.05
POISSON_CLASS_SIZE = 1024  # symbols per class, enough for their counts to be Poisson
BALANCE_POINT_RANGE = 0.01, 1e6  # samples per symbol


class BlockSample(NamedTuple):
    """One variable's block and symbol in each observation."""

    blocks: IntArray
    symbols: IntArray


def count_pairs(rows: IntArray, columns: IntArray, shape: tuple[int, int]) -> sp.csr_array:
    return sp.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


class Model:
    """Latent classes a and b have the probability (1 − s) w(a) w(b) + s w(a) δ(a,b).

    Block i belongs to class i mod k, and the symbols of a class are equally probable. A fraction
    `case.wrong_fraction` of each block's symbols is moved, evenly, to the next k − 1 blocks.
    """

    def __init__(self, case: Case) -> None:
        self.case = case
        self.class_count = len(case.masses)
        self.masses = np.array(case.masses) / sum(case.masses)
        self.joint = (1 - case.strength) * np.outer(self.masses, self.masses)
        self.joint += case.strength * np.diag(self.masses)
        self.planted_labels = [np.arange(count) % self.class_count for count in case.block_counts]
        indices = np.arange(case.block_size)
        is_moved = indices < round(case.wrong_fraction * case.block_size)
        self.wrong_fraction = float(is_moved.mean())  # after rounding to whole symbols
        self._block_offsets = np.where(is_moved, 1 + indices % (self.class_count - 1), 0)
        self._block_probabilities = [
            self._compute_block_probabilities(labels) for labels in self.planted_labels
        ]
        self.planted_compression = self._create_compression(self.planted_labels)

    @cached_property
    def beta(self) -> float:
        """GSIB's β. At half of it, two GIBs give the planted encoders the same population loss."""
        cost = self.planted_compression.value(gsib.I_TX_X + gsib.I_TY_Y)
        return self.case.beta_multiple * cost / self.planted_compression.value(gsib.I_TX_TY)

    @cached_property
    def spike_probabilities(self) -> FloatArray:
        """The probability that each bit of a word is 1, as classes × bits."""
        classes = np.arange(self.class_count)[:, None]
        is_preferred = np.arange(self.case.word_length) % self.class_count == classes
        return np.where(is_preferred, PREFERRED_SPIKE_PROBABILITY, BACKGROUND_SPIKE_PROBABILITY)

    @property
    def collision_alphabet_size(self) -> float:
        """S = 1 / Σ p(y)²."""
        if self.case.word_length:
            p = self.spike_probabilities
            matches = (p[:, None] * p + (1 - p[:, None]) * (1 - p)).prod(axis=-1)
            return float(1 / (self.masses @ matches @ self.masses))
        class_sizes = np.bincount(self.planted_labels[1]) * self.case.block_size
        return float(1 / (self.masses**2 / class_sizes).sum())

    def draw_sample(self, n: int, seed: int) -> list[BlockSample]:
        """Return the stream's first `n` pairs. Correct blocks do not depend on `block_size`."""
        uniform = np.random.default_rng(seed).random((n, 3))
        cells = np.cumsum(self.joint)[:-1].searchsorted(uniform[:, 0])
        sample = []
        for side, classes in enumerate(np.divmod(cells, self.class_count)):
            positions = uniform[:, 1 + side] * np.bincount(self.planted_labels[side])[classes]
            ranks = positions.astype(np.int64)
            correct_blocks = classes + self.class_count * ranks
            indices = ((positions - ranks) * self.case.block_size).astype(np.int64)
            blocks = (correct_blocks + self._block_offsets[indices]) % self.case.block_counts[side]
            sample.append(BlockSample(blocks, correct_blocks * self.case.block_size + indices))
        return sample

    def draw_words(self, y: BlockSample, seed: int) -> np.ndarray:
        """Return a Boolean spike word for the class of each observation in `y`."""
        probabilities = self.spike_probabilities[self.planted_labels[1][y.blocks]]
        return np.random.default_rng([seed, 1]).random(probabilities.shape) < probabilities

    def compute_scores(
        self, labels: list[IntArray], is_simultaneous: bool, names: Iterable[Score]
    ) -> dict[Score, float]:
        """Return population scores of the block labels, as fractions of the planted encoders'.

        `shared` is I(Tx;Ty), `own` the method's own loss and `x_alone` I(Tx;Y). `count` is the
        fraction of the two encoders that have exactly one cluster per class.
        """
        compression = self._create_compression(labels)
        method_loss = (
            gsib.gsib_loss(0, self.beta) if is_simultaneous else gsib.two_gib_loss(0, self.beta / 2)
        )
        statistics = {"shared": gsib.I_TX_TY, "own": method_loss, "x_alone": gsib.I_TX_Y}
        scores: dict[Score, float] = {}
        for name in names:
            if name == "count":
                scores[name] = sum(len(np.unique(side)) == self.class_count for side in labels) / 2
            else:
                planted_value = self.planted_compression.value(statistics[name])
                scores[name] = compression.value(statistics[name]) / planted_value
        return scores

    def _compute_block_probabilities(self, planted_labels: IntArray) -> FloatArray:
        """Return p(block|class)."""
        members = np.eye(self.class_count)[planted_labels].T
        members /= members.sum(axis=1, keepdims=True)
        fractions = np.bincount(self._block_offsets) / self.case.block_size
        shifted_members = [np.roll(members, offset, axis=1) for offset in range(len(fractions))]
        return np.tensordot(fractions, shifted_members, 1)

    def _create_compression(self, labels: list[IntArray]) -> gsib.Compression:
        """Return the compression by p(t|class), which determines every population score."""
        encoders = [
            probabilities @ np.eye(side.max() + 1)[side]
            for probabilities, side in zip(self._block_probabilities, labels, strict=True)
        ]
        return gsib.Compression(self.joint, *encoders)

    def compute_balance_point(self) -> float:
        """Return the samples per symbol below which a GIB, on average, prefers a wrong partition.

        That partition halves the heaviest class and merges the two lightest. The result comes from
        the exact bias of I(T;Y), and is NaN if the planted partition is always preferred.
        """
        order = np.argsort(self.masses)
        members = sp.kron(sp.eye_array(self.class_count), np.ones((1, POISSON_CLASS_SIZE)))
        mixture = gsib.Mixture(self.joint, members, members)
        planted = np.repeat(np.arange(self.class_count), POISSON_CLASS_SIZE)
        balanced_labels = np.where(planted == order[0], order[1], planted)
        balanced_labels[np.flatnonzero(planted == order[-1])[::2]] = order[0]
        compressions = [
            gsib.Compression(mixture, labels, planted) for labels in (planted, balanced_labels)
        ]

        def compute_difference(log_samples_per_symbol: float) -> float:
            n = round(exp(log_samples_per_symbol) * len(planted))
            planted_mean, balanced_mean = (
                compression.value(gsib.I_TX_Y) + gsib.exact_bias(gsib.I_TX_Y, compression, n)
                for compression in compressions
            )
            return planted_mean - balanced_mean

        low, high = np.log(BALANCE_POINT_RANGE)
        if compute_difference(low) < 0 < compute_difference(high):
            return exp(brentq(compute_difference, low, high, xtol=1e-6))
        return nan

    def compute_singleton_threshold(self) -> float:
        """Return the samples per symbol c below which a GIB gives one symbol its own cluster.

        On S symbols that costs ln(S/k) + 1 per observation, and gains β (S − 1)/2c.
        """
        size = self.case.block_counts[0]
        return self.beta / 2 * (size - 1) / (2 * (log(size / self.class_count) + 1))


@cache
def get_model(case: Case) -> Model:
    return Model(case)
