"""Words and measurements in blocks of four features, each of which codes one of three classes.

Only the first block's class is shared between the sides. All blocks have the same distribution,
so one side alone does not identify the shared block.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

import gsib
from gsib.distributions.checks import FloatArray, IntArray
from words.grid import Case

CODEWORDS = np.array([[0, 0, 0, 0], [1, 1, 1, 0], [0, 1, 1, 1]], float)
CLASS_PROBABILITIES = np.array([0.5, 0.3, 0.2])
CLASS_COUNT, BLOCK_SIZE = CODEWORDS.shape


class Model(NamedTuple):
    """A bit is flipped with probability `noise`; a measurement has that standard deviation."""

    case: Case
    strength: float
    noise: float

    @property
    def joint(self) -> FloatArray:
        """The distribution of the two sides' shared classes."""
        product = np.outer(CLASS_PROBABILITIES, CLASS_PROBABILITIES)
        return (1 - self.strength) * product + self.strength * np.diag(CLASS_PROBABILITIES)

    def draw_rows(self, classes: IntArray, dimension: int, rng: np.random.Generator) -> FloatArray:
        """Return one side's features, given the classes of its first block."""
        shape = len(classes), dimension // BLOCK_SIZE - 1
        private_classes = rng.choice(CLASS_COUNT, shape, p=CLASS_PROBABILITIES)
        means = CODEWORDS[np.column_stack([classes, private_classes])].reshape(-1, dimension)
        if self.case == "bits":
            return abs(means - (rng.random(means.shape) < self.noise))
        return means + self.noise * rng.normal(size=means.shape)

    def draw_sample(self, n: int, dimensions: tuple[int, int], seed: int) -> list[FloatArray]:
        """Return `n` paired rows of X and Y."""
        rng = np.random.default_rng(seed)
        classes = np.divmod(rng.choice(CLASS_COUNT**2, n, p=self.joint.ravel()), CLASS_COUNT)
        return [self.draw_rows(*side, rng) for side in zip(classes, dimensions, strict=True)]

    def predict_classes(self, rows: FloatArray) -> IntArray:
        """Return each row's most probable shared class. This classifier is linear."""
        precision = 2 * np.log(1 / self.noise - 1) if self.case == "bits" else self.noise**-2
        log_likelihood = precision * (rows[:, :BLOCK_SIZE] - 0.5) @ CODEWORDS.T
        return (log_likelihood + np.log(CLASS_PROBABILITIES)).argmax(axis=1)

    def compute_collision_alphabet_size(self, dimension: int) -> float:
        """Return S = 1/Σ p(word)². A measurement's bit marks a value above its population mean."""
        if self.case == "bits":
            one_probability = abs(CODEWORDS - self.noise)
        else:
            one_probability = ndtr((CODEWORDS - CLASS_PROBABILITIES @ CODEWORDS) / self.noise)
        words = np.array(list(np.ndindex((2,) * BLOCK_SIZE)))[:, None]
        likelihood = np.where(words, one_probability, 1 - one_probability).prod(axis=2)
        block_collision_probability = ((likelihood @ CLASS_PROBABILITIES) ** 2).sum()
        return float(block_collision_probability ** -(dimension // BLOCK_SIZE))


class PopulationEvaluator:
    """The population I(Tx;Ty) of two encoders, from their labels on test rows of each class."""

    def __init__(
        self, model: Model, dimensions: tuple[int, int], rows_per_class: int, seed: int
    ) -> None:
        rng = np.random.default_rng(seed)
        classes = np.arange(CLASS_COUNT).repeat(rows_per_class)
        self.features = [model.draw_rows(classes, dimension, rng) for dimension in dimensions]
        self._joint = model.joint

    def compute_information(self, labels: list[IntArray]) -> float:
        """Return I(Tx;Ty), given each side's labels of `features`."""
        channel_x, channel_y = (
            np.eye(side.max() + 1)[side.reshape(CLASS_COUNT, -1)].mean(axis=1) for side in labels
        )
        return gsib.mutual_information(channel_x.T @ self._joint @ channel_y)
