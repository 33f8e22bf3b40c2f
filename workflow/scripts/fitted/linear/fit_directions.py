"""Measure the sample complexity of each linear method, relative to CCA's."""

from functools import partial
from typing import NamedTuple

import pandas as pd

from common.job import save_table, seed_for, start
from common.sample_complexity import tabulate_sample_ratios, tabulate_scaling_exponents
from common.sample_size_grid import SampleSizeGrid
from fitted.linear.gaussian import ESTIMATORS, GaussianModel

HAS_HIGH_SIGNAL_VARIANCE = {"equal variances": False, "loud signal": True}  # by column `case`


class Settings(NamedTuple):
    """The keys of `config.linear` and `config.linear.needed`."""

    correlation: float
    aspect: int
    dimensions: list[int]
    target: float
    replicates: int
    most_per_dimension: int


def score_fit(
    model: GaussianModel, method: str, seed: int, sample_size: int, replicate: int
) -> dict[str, float]:
    sample = model.draw_sample(sample_size, seed_for(seed, linear=model.p, replicate=replicate))
    return {"share": model.compute_information_fraction(ESTIMATORS[method](*sample))}


def measure_learning_curves(model: GaussianModel, settings: Settings, seed: int) -> pd.DataFrame:
    """Bracket the target for each method, from N = 2(p + q), since CCA requires N > p + q."""
    dimension = model.p + model.q
    curves = []
    for method in ESTIMATORS:
        grid = SampleSizeGrid(
            partial(score_fit, model, method, seed),
            settings.replicates,
            2 * dimension,
            settings.most_per_dimension * dimension,
        )
        initial_size = grid.estimate_initial_size("share", settings.target)
        grid.bracket_target("share", settings.target, initial_size)
        curves.append(grid.get_curve("share").assign(arm=method, symbols=model.p))
    return pd.concat(curves)


def compare_methods(settings: Settings, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the ratios at each dimension, and their scaling exponents."""
    ratios = []
    exponents = []
    for case, has_high_variance in HAS_HIGH_SIGNAL_VARIANCE.items():
        curves = []
        for p in sorted(settings.dimensions):
            model = GaussianModel(p, settings.aspect * p, settings.correlation, has_high_variance)
            curves.append(measure_learning_curves(model, settings, seed))
            case_ratios = tabulate_sample_ratios(curves[-1], settings.target)
            ratios.append(case_ratios.assign(case=case, symbols=p))
        case_exponents = tabulate_scaling_exponents(pd.concat(curves), "symbols", settings.target)
        exponents.append(case_exponents.assign(case=case))
    return pd.concat(ratios), pd.concat(exponents)


if __name__ == "__main__":
    job = start()
    ratios, exponents = compare_methods(Settings(**job.params.settings), job.params.seed)
    save_table(ratios, job.output.linear_gain)
    save_table(exponents, job.output.linear_exponents)
