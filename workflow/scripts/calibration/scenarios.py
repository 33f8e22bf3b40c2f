"""Simulated inputs for `gsib.analyze` whose observations are not independent draws."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.random import Generator
from scipy.signal import lfilter

from gsib.distributions.checks import FloatArray, IntArray
from gsib.io.table import FeatureTable, NamedCounts, Observations, PositionalNames

ANIMAL_COUNT = 20


class Case(NamedTuple):
    """`population` is the mean table p(x,y), or for features a large independent sample."""

    data: NamedCounts | FeatureTable
    population: Any = None
    class_count: int | None = None


def create_table(counts: Any, observations: Observations | None = None) -> NamedCounts:
    names = PositionalNames(counts.shape[0]), PositionalNames(counts.shape[1])
    return NamedCounts(sp.csr_array(counts), *names, observations=observations)


def create_list(x: IntArray, y: IntArray, shape: Any = None, group: Any = None) -> NamedCounts:
    counts = sp.csr_array((np.ones(len(x)), (x, y)), shape)
    return create_table(counts, Observations(x, y, group=group))


def create_mean_table(
    shape: tuple[int, int], class_count: int, strength: float, exponent: float
) -> FloatArray:
    """Return planted classes, with the i-th symbol of each weighted by i^−exponent."""
    x, y = map(np.arange, shape)
    blocks = 1 - strength + strength * class_count * (x[:, None] % class_count == y % class_count)
    p = blocks * np.outer(1.0 + x // class_count, 1.0 + y // class_count) ** -exponent
    return p / p.sum()


def sample_pairs(p: FloatArray, n: int, rng: Generator) -> tuple[IntArray, IntArray]:
    return np.divmod(rng.choice(p.size, n, p=p.ravel()), p.shape[1])


def sample_autoregression(rho: float, shape: tuple[int, int], rng: Generator) -> FloatArray:
    """Return stationary AR(1) columns of unit variance."""
    innovations = rng.normal(size=shape)
    innovations[1:] *= np.sqrt(1 - rho**2)
    return lfilter([1], [1, -rho], innovations, axis=0)


def sample_chains(p: FloatArray, n: int, persistence: float, rng: Generator) -> NamedCounts:
    """At each step X stays with probability `persistence`, or is redrawn given Y; Y likewise."""
    is_redrawn = rng.random((n, 2)) > persistence
    sides = np.nonzero(is_redrawn)[1].tolist()
    quantiles = [np.cumsum(q / q.sum(axis=1, keepdims=True), axis=1)[:, :-1] for q in (p.T, p)]
    state = [int(side[0]) for side in sample_pairs(p, 1, rng)]
    states = [state.copy()]
    for side, uniform in zip(sides, rng.random(len(sides)), strict=True):
        state[side] = quantiles[side][state[1 - side]].searchsorted(uniform)
        states.append(state.copy())
    x, y = np.array(states)[is_redrawn.sum(axis=1).cumsum()].T
    return create_list(x, y, p.shape)


def sample_gamma_poisson(p: FloatArray, n: int, variance: float, rng: Generator) -> NamedCounts:
    """Scale each cell's rate by its own gamma variable of mean 1."""
    return create_table(rng.poisson(n * p * rng.gamma(1 / variance, variance, p.shape)))


def sample_bursty_words(p: FloatArray, n: int, weight: float, rng: Generator) -> NamedCounts:
    """Each row is a Pólya urn, in which a use of a word has `weight`, against 1 for all words."""
    rates = rng.gamma(p / p.sum(axis=1, keepdims=True) / weight)
    lengths = rng.poisson(n * p.sum(axis=1))
    return create_table(rng.multinomial(lengths, rates / rates.sum(axis=1, keepdims=True)))


def sample_repeated_rows(p: FloatArray, n: int, copy_count: float, rng: Generator) -> NamedCounts:
    x, y = (side.repeat(int(copy_count)) for side in sample_pairs(p, n, rng))
    return create_list(x, y, p.shape)


def sample_repeated_list(p: FloatArray, n: int, copy_count: float, rng: Generator) -> NamedCounts:
    x, y = (np.tile(side, int(copy_count)) for side in sample_pairs(p, n, rng))
    return create_list(x, y, p.shape)


def sample_animals(p: FloatArray, n: int, variance: float, rng: Generator) -> NamedCounts:
    """Each group has its own gamma factors for rows, columns and cells. The order is random."""
    height, width = p.shape
    rates = np.tile(n * p / ANIMAL_COUNT, (ANIMAL_COUNT, 1, 1))
    for shape in ((height, 1), (1, width), (height, width)):
        rates *= rng.gamma(1 / variance, variance, (ANIMAL_COUNT, *shape))
    cells = rng.permutation(np.repeat(np.arange(rates.size), rng.poisson(rates).ravel()))
    group, x, y = np.unravel_index(cells, rates.shape)
    return create_list(x, y, p.shape, group)


class CountProcess(NamedTuple):
    """`levels` are the degrees of dependence, and `exponent` makes the marginals uneven."""

    sample: Callable[[FloatArray, int, float, Generator], NamedCounts]
    levels: tuple[float, ...]
    shape: tuple[int, int]
    n: int
    exponent: float = 0.0

    def create_case(self, class_count: int, strength: float, rng: Generator) -> Case:
        p = create_mean_table(self.shape, class_count, strength, self.exponent)
        return Case(self.sample(p, self.n, rng.choice(self.levels), rng), p)


COUNT_PROCESSES = {
    "Markov chains": CountProcess(sample_chains, (0.5, 0.9, 0.97), (30, 50), 20_000),
    "gamma-Poisson noise": CountProcess(sample_gamma_poisson, (0.1, 0.5, 2), (60, 40), 12_000, 0.5),
    "bursty words": CountProcess(sample_bursty_words, (0.003, 0.01, 0.03), (80, 120), 8000, 0.7),
    "repeated rows": CountProcess(sample_repeated_rows, (2, 3, 5), (60, 60), 3000),
    "a repeated list": CountProcess(sample_repeated_list, (2, 3, 5), (60, 60), 3000),
    "heterogeneous animals": CountProcess(sample_animals, (0.1, 0.5, 2), (30, 30), 10_000),
}


def sample_symbol_walks(rng: Generator) -> Case:
    """Two unrelated walks on rings, whose neighbouring cells fill together."""
    steps = rng.choice([-2, -1, 1, 2], (2, 10_000)) * (rng.random((2, 10_000)) > rng.random())
    x, y = steps.cumsum(axis=1) % [[30], [50]]
    return Case(create_list(x, y))


def sample_stimulus_blocks(rng: Generator) -> Case:
    """Twenty stimuli, one block each, against an unrelated AR(1) response in ten bins."""
    stimulus = np.arange(20).repeat(rng.choice([30, 100, 300]))
    response = sample_autoregression(float(rng.choice([0.9, 0.99])), (len(stimulus), 1), rng)[:, 0]
    return Case(create_list(stimulus, pd.qcut(response, 10, labels=False)))


def sample_resampled_pairs(rng: Generator) -> Case:
    """500 unrelated pairs of 25 × 25 symbols, resampled to 3,000 rows."""
    x, y = rng.integers(25, size=(2, 500))[:, rng.integers(500, size=3000)]
    return Case(create_list(x, y))


NULL_SCENARIOS: dict[str, Callable[[Generator], Case]] = {
    **{name: partial(process.create_case, 1, 0) for name, process in COUNT_PROCESSES.items()},
    "random walks": sample_symbol_walks,
    "stimulus blocks": sample_stimulus_blocks,
    "resampled pairs": sample_resampled_pairs,
}
