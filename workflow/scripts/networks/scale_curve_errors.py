"""The error of the relevance along a curve, for encoders fixed beforehand or fitted."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import gsib
from common import estimates
from common.job import Row, save_table, seed_for, start
from networks.units import DECIMALS, NATS_PER_BIT

SIZE_Y = 32
FIXED_REPLICATE_COUNT = 400  # fixed encoders need no fit, so replicates are cheap


class Configuration(NamedTuple):
    clusters: int
    size_x: int


def trace_compressions(
    cluster_count: int, table: Any, population: Any, betas: list[float]
) -> Iterator[tuple[float, gsib.Compression]]:
    """Yield the relevance at each β of `table`'s curve, and `population` under its encoder."""
    for point in gsib.information_curve(table, betas, n_clusters=cluster_count).itertuples():
        yield point.relevance, gsib.Compression(population, point.encoder, np.arange(SIZE_Y))


def measure_max_errors(configuration: Configuration, settings: Any) -> Iterator[Row]:
    """Yield the maximum over β of the RMS error in bits, for fixed and for fitted encoders."""
    population = gsib.families.smooth((configuration.size_x, SIZE_Y), groups=8, strength=0.9).joint
    betas = sorted(settings.betas)
    seed = seed_for(settings.seed, curve_errors=configuration.clusters, size=configuration.size_x)
    fixed_errors = [
        gsib.resample([gsib.I_TX_Y], compression, settings.n, FIXED_REPLICATE_COUNT, seed)[:, 0]
        - relevance
        for relevance, compression in trace_compressions(
            configuration.clusters, population.p, population, betas
        )
    ]
    fitted_errors = []
    for replicate in range(settings.replicates):
        sample = gsib.sample(population, settings.n, seed + replicate)
        points = trace_compressions(configuration.clusters, sample, population, betas)
        fitted_errors.append(
            [relevance - compression.value(gsib.I_TX_Y) for relevance, compression in points]
        )
    for encoder, errors in (
        ("fixed", np.array(fixed_errors)),
        ("fitted", np.transpose(fitted_errors)),
    ):
        squares = (errors / NATS_PER_BIT).round(DECIMALS) ** 2
        max_rms = max(estimates.estimate_rms(beta_squares) for beta_squares in squares)
        labels = configuration._asdict() | {"encoder": encoder, "replicates": errors.shape[1]}
        yield labels | max_rms.to_error_columns("rms")


def fit_exponents(errors: pd.DataFrame) -> Iterator[Row]:
    """Yield each sweep's `span` and log–log slope, which is NaN if an error is zero."""
    for (swept_parameter, encoder), rows in errors.groupby(["along", "encoder"]):
        slope = estimates.Estimate(np.nan, np.nan, np.nan)
        if (rows.rms > 0).all():
            logs = estimates.to_log_estimates(rows.rms, rows.rms_se)
            slope = estimates.estimate_exponent(rows[swept_parameter].tolist(), logs, 2)
        labels = {"along": swept_parameter, "encoder": encoder}
        evidence = {
            "span": rows[swept_parameter].max() / rows[swept_parameter].min(),
            "replicates": rows.replicates.min(),
        }
        yield labels | evidence | slope.to_error_columns("exponent")


if __name__ == "__main__":
    job = start()
    settings = job.params
    sweeps = {
        "clusters": [Configuration(count, settings.inputs) for count in settings.counts],
        "size_x": [Configuration(settings.clusters, size) for size in settings.sizes],
    }
    measurements = {
        configuration: list(measure_max_errors(configuration, settings))
        for configuration in {*sweeps["clusters"], *sweeps["size_x"]}
    }
    errors = pd.DataFrame(
        {"along": swept_parameter} | row | {"unit": "bits"}
        for swept_parameter, configurations in sweeps.items()
        for configuration in sorted(configurations)
        for row in measurements[configuration]
    )
    save_table(errors, job.output.scaling)
    save_table(pd.DataFrame(fit_exponents(errors)), job.output.exponents)
