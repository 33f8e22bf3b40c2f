"""Measure the in-sample and population information of fitted encoders, beside the bounds."""

from collections.abc import Iterator
from math import log

import pandas as pd

import gsib
from common.estimates import estimate_mean
from common.job import Row, save_table, seed_for, start
from fitted.fitting import fit_methods
from fitted.methods import PAPER_METHODS
from gsib import bounds
from gsib.distributions.families import Source, independent, planted

RELEVANCE = {"simultaneous": gsib.I_TX_TY, "independent": gsib.I_TX_Y}
# The independent family tests Eq. 31, which bounds only I(Tx;Ty).
FAMILY_METHODS = {"planted": PAPER_METHODS, "independent": ("simultaneous",)}
NOISE_CLUSTER_COUNT = 2  # for the independent family


def score_fits(
    fixed_compression: gsib.Compression,
    methods: tuple[str, ...],
    sample_size: int,
    replicate_count: int,
    seed: int,
) -> Iterator[Row]:
    """Yield each fit's relevance, and the error of `fixed_compression` on the same sample."""
    for replicate in range(replicate_count):
        counts = gsib.sample(fixed_compression.joint, sample_size, seed_for(seed, draw=replicate))
        fit_seed = seed_for(seed, fit=replicate)
        fits = fit_methods(counts, fixed_compression.clusters[0], fit_seed, methods=methods)
        fixed_in_sample = gsib.Compression(
            counts, fixed_compression.encoder_x, fixed_compression.encoder_y
        )
        for method, encoders in fits.items():
            statistic = RELEVANCE[method]
            yield {
                "arm": method,
                "in_sample": gsib.Compression(counts, *encoders).value(statistic),
                "population": gsib.Compression(fixed_compression.joint, *encoders).value(statistic),
                "fixed_excess": fixed_in_sample.value(statistic)
                - fixed_compression.value(statistic),
            }


def measure_excess(
    source: Source,
    methods: tuple[str, ...],
    cluster_count: int,
    sample_size: int,
    replicate_count: int,
    delta: float,
    seed: int,
) -> Iterator[Row]:
    """Yield a row for each method. The `fixed_` columns are for the planted encoders."""
    fixed_compression = gsib.Compression(source.joint, *source.labels(cluster_count))
    all_scores = pd.DataFrame(
        score_fits(fixed_compression, methods, sample_size, replicate_count, seed)
    )
    for method, scores in all_scores.groupby("arm", sort=False):
        statistic = RELEVANCE[method]
        excess = scores.in_sample - scores.population
        bound_arguments = (
            statistic,
            fixed_compression.shape,
            fixed_compression.clusters,
            sample_size,
            delta,
        )
        paper_bound = bounds.paper_bound(*bound_arguments)
        uniform_bound = bounds.tighter_bound(*bound_arguments, all_hard_encoders=True)
        yield {
            "size_x": fixed_compression.shape[0],
            "clusters": cluster_count,
            "n": sample_size,
            "arm": method,
            "replicates": replicate_count,
            "delta": delta,
            "ln_clusters": log(cluster_count),
            **estimate_mean(scores.in_sample).to_error_columns("in_sample"),
            **estimate_mean(scores.population).to_error_columns("true"),
            **estimate_mean(excess).to_error_columns("excess"),
            "fixed_bias": gsib.exact_bias(statistic, fixed_compression, sample_size),
            "bound_paper": paper_bound,
            "bound_all_hard": uniform_bound,
            "past_paper": (abs(excess) > paper_bound).sum(),
            "past_all_hard": (abs(excess) > uniform_bound).sum(),
            "fixed_past_paper": (abs(scores.fixed_excess) > paper_bound).sum(),
        }


if __name__ == "__main__":
    job = start()
    settings = job.params.settings
    seed = job.params.seed
    signal = settings["planted"]
    planted_source = planted(signal["size"], signal["groups"], signal["strength"], seed)
    configurations = [
        ("planted", planted_source, signal["groups"], n) for n in sorted(signal["samples"])
    ] + [
        ("independent", independent(n, seed=seed), NOISE_CLUSTER_COUNT, n)
        for n in sorted(settings["independent"]["sizes"])
    ]
    rows = [
        {"family": family} | row
        for family, source, cluster_count, sample_size in configurations
        for row in measure_excess(
            source,
            FAMILY_METHODS[family],
            cluster_count,
            sample_size,
            settings[family]["replicates"],
            settings["delta"],
            seed_for(seed, family=family, n=sample_size),
        )
    ]
    save_table(pd.DataFrame(rows), job.output[0])
