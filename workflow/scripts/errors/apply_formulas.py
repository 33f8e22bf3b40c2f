"""Evaluate the library's and the paper's error formulas for one batch of configurations."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import pandas as pd

import gsib
from common.estimates import ROUNDING_TOLERANCE
from common.job import Row, save_table, start
from errors.compressions import generate_compressions, list_statistics
from errors.grid import Configuration
from gsib import bounds
from gsib.estimation.moments import create_exact_bias_curve, create_second_order_variance_curve


def compute_coefficients(compression: gsib.Compression, statistic: gsib.Statistic) -> list[float]:
    """Evaluate the formulas at N = 1; each is a constant times a power of N."""
    formulas = gsib.bias, gsib.variance, gsib.min_expected_count
    *moments, min_probability = (formula(statistic, compression, 1) for formula in formulas)
    return [
        *(moment if abs(moment) > ROUNDING_TOLERANCE else 0 for moment in moments),
        min_probability,
    ]


def generate_theory_rows(
    compression: gsib.Compression, configurations: list[Configuration]
) -> Iterator[Row]:
    get_coefficients = cache(partial(compute_coefficients, compression))
    get_variance_curve = cache(partial(create_second_order_variance_curve, compression=compression))
    get_bias_curve = cache(partial(create_exact_bias_curve, compression=compression))
    for configuration in configurations:
        n = configuration.sampling.n
        for key_columns, statistic in list_statistics(configuration):
            bias_coefficient, variance_coefficient, min_probability = get_coefficients(statistic)
            exact_bias = get_bias_curve(statistic)(n) if compression.is_hard else np.nan
            standard_deviation = np.sqrt(
                variance_coefficient / n + get_variance_curve(statistic)(n)
            )
            yield key_columns | {
                "value": compression.value(statistic),
                "min_expected_count": min_probability * n,
                "bias_theory": bias_coefficient / n,
                "bias_exact": exact_bias,
                "bias_paper": bounds.paper_bias(
                    statistic, compression.shape, compression.clusters, n
                ),
                "spread_leading": np.sqrt(variance_coefficient / n),
                "spread_theory": standard_deviation,
                "spread_paper": bounds.paper_spread(statistic, compression.clusters, n),
                "rms_theory": np.hypot(
                    exact_bias if compression.is_hard else bias_coefficient / n, standard_deviation
                ),
                "rms_paper": bounds.paper_rms(
                    statistic, compression.shape, compression.clusters, n
                ),
                "softness": configuration.sampling.encoder.softness,
            }


if __name__ == "__main__":
    job = start()
    rows: list[Row] = []
    for compression, configurations in generate_compressions(
        job.params.configurations, job.input.distributions, job.params.seed
    ):
        rows += generate_theory_rows(compression, configurations)
    save_table(pd.DataFrame(rows), job.output[0])
