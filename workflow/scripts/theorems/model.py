"""The block model of the theorems: X and Y are uniform, and latent classes differ in size."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.optimize import linear_sum_assignment

import gsib
from gsib.distributions.checks import FloatArray, IntArray


class Sample(NamedTuple):
    x_blocks: IntArray
    y_blocks: IntArray
    y_symbols: IntArray


class BlockDistribution(NamedTuple):
    """With probability `strength`, Y is drawn from the class of X; otherwise from all of Y."""

    class_sizes: tuple[int, ...]  # in blocks
    strength: float
    block_size: int = 1

    @property
    def block_count(self) -> int:
        return sum(self.class_sizes)

    @property
    def class_count(self) -> int:
        return len(self.class_sizes)

    @property
    def symbol_count(self) -> int:
        return self.block_count * self.block_size

    @property
    def class_probabilities(self) -> FloatArray:
        return np.array(self.class_sizes) / self.block_count

    @property
    def class_labels(self) -> IntArray:
        return np.repeat(np.arange(self.class_count), self.class_sizes)

    @property
    def block_joint(self) -> FloatArray:
        labels = self.class_labels
        same_class = (labels[:, None] == labels) / self.class_probabilities[labels]
        return (1 - self.strength + self.strength * same_class) / self.block_count**2

    @property
    def information(self) -> float:
        return gsib.mutual_information(self.block_joint)

    def draw_sample(self, n: int, seed: int) -> Sample:
        """Return the first `n` observations of the stream `seed`."""
        uniform = np.random.default_rng(seed).random((n, 2))
        cells = np.cumsum(self.block_joint)[:-1].searchsorted(uniform[:, 0])
        x_blocks, y_blocks = np.divmod(cells, self.block_count)
        y_symbols = y_blocks * self.block_size + (uniform[:, 1] * self.block_size).astype(np.int64)
        return Sample(x_blocks, y_blocks, y_symbols)

    def count_pairs(self, x_blocks: IntArray, columns: IntArray) -> sp.csr_array:
        """Return the counts of X's blocks against `columns`."""
        shape = self.block_count, max(self.block_count, columns.max(initial=0) + 1)
        return sp.csr_array((np.ones(len(columns)), (x_blocks, columns)), shape=shape)

    def count_errors(self, labels: IntArray) -> int:
        """Return the number of misclassified blocks under the best relabelling."""
        confusion = self.count_pairs(self.class_labels, labels).toarray()
        correct_count = confusion[linear_sum_assignment(confusion, maximize=True)].sum()
        return self.block_count - int(correct_count)


def find_collision_pairs(sample: Sample) -> tuple[IntArray, IntArray]:
    """Return X's block in the first two observations of each repeated symbol of Y."""
    order = np.argsort(sample.y_symbols, kind="stable")
    _, starts, counts = np.unique(sample.y_symbols[order], return_index=True, return_counts=True)
    starts = starts[counts > 1]
    return sample.x_blocks[order[starts]], sample.x_blocks[order[starts + 1]]
