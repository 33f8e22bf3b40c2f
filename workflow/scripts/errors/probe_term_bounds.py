"""Test the bounds on a term's error (Eq. 46 and 69) on 2 × 2 tables with unequal marginals."""

from collections.abc import Iterator
from itertools import product
from math import log

import pandas as pd

import gsib
from common.estimates import estimate_mean
from common.job import Row, save_table, seed_for, start

SAMPLE_SIZE = 10**6
REPLICATE_COUNT = 50_000
MINORITY_PROBABILITIES = [0.02, 0.05, 0.08, 0.11, 0.14, 0.17, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45]
# For each equation, the term that it bounds and the probability of each mismatched pair.
CASES = {"Eq. 46": (gsib.I_TX_X, 0.0), "Eq. 69": (gsib.I_TX_TY, 0.01)}


def generate_bound_rows(seed: int) -> Iterator[Row]:
    """Generate N × the mean squared error, the printed bound ln²K − I², and its corollary ln²K."""
    for (equation, (term, mismatch)), p_minority in product(CASES.items(), MINORITY_PROBABILITIES):
        table = [[p_minority - mismatch, mismatch], [mismatch, 1 - p_minority - mismatch]]
        compression = gsib.Compression(table, [0, 1], [0, 1])
        sample_seed = seed_for(seed, equation=equation, rarer=p_minority)
        errors = gsib.resample(term, compression, SAMPLE_SIZE, REPLICATE_COUNT, sample_seed)[
            :, 0
        ] - compression.value(term)
        yield {
            "equation": equation,
            "rarer": p_minority,
            "mismatch": mismatch,
            "printed": log(2) ** 2 - compression.value(term) ** 2,
            "concluded": log(2) ** 2,
            "square_theory": gsib.variance(term, compression, 1),
            **estimate_mean(SAMPLE_SIZE * errors**2).to_simulation_columns("square"),
        }


if __name__ == "__main__":
    job = start()
    save_table(pd.DataFrame(generate_bound_rows(job.params.seed)), job.output[0])
