"""Random planted tables, and their simulated sample complexity, for the planning benchmarks."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

import gsib

TARGET = 0.9
SAMPLE_SIZE_RATIO = 1.25  # between the sample sizes that are simulated
MAX_SAMPLE_SIZE = 300_000  # a setting that needs more is drawn again, to keep the run short
KINDS = ["uniform", "zipf", "uniform asymmetric", "zipf asymmetric"]
MEAN_BURST_SIZE = 2  # the mean of the geometric number of times that a bursty draw is counted


class Setting(NamedTuple):
    kind: str
    shape: tuple[int, int]
    groups: int
    strength: float

    @property
    def plan(self) -> Any:
        return gsib.plan(self.shape, self.groups, self.strength, zipf=int("zipf" in self.kind))

    @property
    def joint(self) -> gsib.Mixture:
        family = gsib.families.zipf if "zipf" in self.kind else gsib.families.planted
        joint = family(self.shape, self.groups, self.strength, seed=0).joint
        if "unequal" not in self.kind:
            return joint
        w = np.linspace(1, 3, self.groups) / (2 * self.groups)
        weights = (1 - self.strength) * np.outer(w, w) + self.strength * np.diag(w)
        return gsib.Mixture(weights, joint.components_x, joint.components_y)

    def draw_sample(self, n: float, rng: np.random.Generator) -> sp.csr_array:
        if "bursty" not in self.kind:
            return gsib.sample(self.joint, round(n), rng)
        counts = gsib.sample(self.joint, round(n / MEAN_BURST_SIZE), rng)
        counts.data += rng.negative_binomial(counts.data, 1 / MEAN_BURST_SIZE)
        return counts


def generate_settings(
    kinds: list[str], count_per_kind: int, rng: np.random.Generator
) -> Iterator[Setting]:
    """Draw 100 to 4,000 symbols, up to 60 times fewer on the other side, and 2 to 12 classes."""

    def draw_log_uniform(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    for kind in kinds * count_per_kind:
        while True:
            size, groups = round(draw_log_uniform(100, 4000)), round(draw_log_uniform(2, 12))
            other_size = round(
                size / (draw_log_uniform(5, 60) if "asymmetric" in kind else draw_log_uniform(1, 2))
            )
            setting = Setting(
                kind, (size, other_size), groups, round(draw_log_uniform(0.2, 0.95), 2)
            )
            if other_size >= 2 * groups and setting.plan.samples <= MAX_SAMPLE_SIZE:
                yield setting
                break


def find_target_sample_size(measure_fraction: Callable[[int], float], start: float) -> float:
    """Step from `start` until the measured fraction crosses the target, and interpolate."""
    n = start
    value = measure_fraction(round(start))
    step = SAMPLE_SIZE_RATIO if value < TARGET else 1 / SAMPLE_SIZE_RATIO
    while ((next_value := measure_fraction(round(n * step))) < TARGET) == (value < TARGET):
        n *= step
        value = next_value
    return n * step ** ((TARGET - value) / (next_value - value))


def measure_sample_size(setting: Setting, estimator: Any, rng: np.random.Generator) -> float:
    """Return the N at which fits retain, on average, the target fraction of the information."""
    joint = setting.joint
    attainable = gsib.mutual_information(joint.weights)

    def measure_information(n: int) -> float:
        model = estimator(n_clusters=setting.groups).fit(setting.draw_sample(n, rng))
        return gsib.Compression(joint, model.row_labels_, model.column_labels_).value(gsib.I_TX_TY)

    replicate_count = max(3, min(4000 // setting.shape[0], 16))
    return find_target_sample_size(
        lambda n: np.mean([measure_information(n) for _ in range(replicate_count)]) / attainable,
        setting.plan.samples,
    )
