"""Compare each method's simulated overlap with theory, around its detection threshold."""

from collections.abc import Iterator
from math import ceil, nan, sqrt
from typing import NamedTuple

import pandas as pd

from common.job import Row, save_table, seed_for, start
from common.sample_complexity import estimate_required_samples
from fitted.linear import thresholds
from fitted.linear.gaussian import ESTIMATORS, GaussianModel

# The Gaussian bottleneck replaces CCA, which has the same directions but converges slowly near
# the threshold.
OVERLAP_FORMULAS = {
    "pca": thresholds.predict_pca_overlap,
    "pls": thresholds.predict_pls_overlap,
    "independent": thresholds.predict_cca_overlap,
}
TARGET_OVERLAP = 0.5  # at which the sample complexity is compared with theory


class Settings(NamedTuple):
    """The keys of `config.linear` and `config.linear.thresholds`."""

    correlation: float
    aspect: int
    dimensions: list[int]
    multiples: list[float]
    replicates: int

    def create_model(self, method: str, p: int) -> GaussianModel:
        return GaussianModel(
            p, self.aspect * p, self.correlation, has_high_signal_variance=method == "pca"
        )


def measure_overlaps(method: str, settings: Settings, seed: int) -> Iterator[Row]:
    """Yield a row for each dimension, multiple of the threshold and replicate."""
    predict_overlap = OVERLAP_FORMULAS[method]
    for p in sorted(settings.dimensions):
        model = settings.create_model(method, p)
        threshold = thresholds.predict_sample_size(predict_overlap, model)
        min_size = model.p + model.q + 1 if method == "independent" else 2
        sizes = {max(ceil(multiple * threshold), min_size) for multiple in settings.multiples}
        for n in sorted(sizes):
            keys = {"arm": method, "p": p, "n": n, "multiple": n / threshold}
            keys["overlap_theory"] = max(predict_overlap(model, n), 0)
            for replicate in range(settings.replicates):
                sample = model.draw_sample(n, seed_for(seed, p=p, replicate=replicate))
                direction_x, _ = ESTIMATORS[method](*sample)
                yield keys | {"replicate": replicate, "overlap": model.compute_overlap(direction_x)}


def compare_with_theory(method: str, overlaps: pd.DataFrame, settings: Settings) -> Row:
    """Return the measured over the predicted N for `TARGET_OVERLAP`, at the largest dimension."""
    model = settings.create_model(method, max(settings.dimensions))
    threshold = thresholds.predict_sample_size(OVERLAP_FORMULAS[method], model)
    predicted_size = thresholds.predict_sample_size(OVERLAP_FORMULAS[method], model, TARGET_OVERLAP)
    rows = overlaps[overlaps.p == model.p]
    relative_curve = rows.assign(n=rows.n / predicted_size)
    ratio = estimate_required_samples(relative_curve, TARGET_OVERLAP, "overlap")
    weak_correlation_threshold = sqrt(model.p * model.q) / model.correlation**2
    return {
        "arm": method,
        "p": model.p,
        "threshold": threshold,
        "weak_limit": weak_correlation_threshold / threshold if method == "pls" else nan,
        "bound": ratio.bound,
        **ratio.to_columns("ratio"),
    }


if __name__ == "__main__":
    job = start()
    settings = Settings(**job.params.settings)
    overlaps = {
        method: pd.DataFrame(measure_overlaps(method, settings, job.params.seed))
        for method in OVERLAP_FORMULAS
    }
    groups = pd.concat(overlaps.values()).groupby(["arm", "p", "n", "multiple", "overlap_theory"])
    means = groups.overlap.agg(overlap_mc="mean", overlap_se="sem").reset_index()
    comparisons = [compare_with_theory(method, rows, settings) for method, rows in overlaps.items()]
    save_table(means, job.output.linear_overlaps)
    save_table(pd.DataFrame(comparisons), job.output.linear_thresholds)
