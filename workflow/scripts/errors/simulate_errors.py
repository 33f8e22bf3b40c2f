"""Resample the configurations of one batch, and summarise each statistic's errors."""

from collections.abc import Iterator

import pandas as pd

import gsib
from common.job import Row, save_table, seed_for, start
from errors.compressions import generate_compressions, list_statistics
from errors.grid import Configuration
from errors.selections import LOSSES
from errors.summaries import estimate_error_ratios, summarise_errors
from gsib import bounds


def generate_simulation_rows(
    compression: gsib.Compression, configuration: Configuration, delta: float, seed: int
) -> Iterator[Row]:
    all_key_columns, statistics = zip(*list_statistics(configuration), strict=True)
    n = configuration.sampling.n
    sample_seed = seed_for(seed, **configuration.sampling.to_columns())
    errors = gsib.resample_errors(
        statistics, compression, n, configuration.replicate_count, sample_seed
    )
    for index, (key_columns, statistic) in enumerate(zip(all_key_columns, statistics, strict=True)):
        raw_errors, controlled_errors = errors.raw[:, index], errors.controlled[:, index]
        row = key_columns | {"replicates": configuration.replicate_count, "delta": delta}
        row |= summarise_errors(raw_errors, controlled_errors, delta)
        for kind, bound in (("paper", bounds.paper_bound), ("tighter", bounds.tighter_bound)):
            row[f"bound_{kind}"] = bound(
                statistic, compression.shape, compression.clusters, n, delta
            )
            row[f"past_{kind}"] = (abs(raw_errors) > row[f"bound_{kind}"]).sum()
        row["deviation_paper"] = bounds.paper_deviation(statistic, compression.clusters, n, delta)
        # The preceding statistic is the simultaneous loss of the same α and β.
        if key_columns["statistic"] == LOSSES[1]:
            row |= estimate_error_ratios(errors.raw[:, index - 1], raw_errors)
        yield row


if __name__ == "__main__":
    job = start()
    rows: list[Row] = []
    for compression, configurations in generate_compressions(
        job.params.configurations, job.input.distributions, job.params.seed
    ):
        for configuration in configurations:
            rows += generate_simulation_rows(
                compression, configuration, job.params.delta, job.params.seed
            )
    save_table(pd.DataFrame(rows), job.output[0])
