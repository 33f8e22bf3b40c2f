"""Compare the sample size range that `gsib analyze` gives from a pilot with simulation.

    python benchmarks/pilot.py pilot
    python benchmarks/pilot.py bursts
    python benchmarks/pilot.py real TABLE [TABLE ...] --clusters K [K ...]

The method was developed on seed 0; the default seed is held out.
"""

import argparse
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

import gsib
from gsib.analysis.pilot import SampleSizeRange
from planted_settings import KINDS, find_target_sample_size, generate_settings, measure_sample_size

PILOT_MULTIPLES = {"1.5 × threshold": 1.5, "3 × threshold": 3, "10 × threshold": 10}


def evaluate_pilot(counts: Any, clusters: int | None, true_sample_size: float) -> dict[str, float]:
    """Compare the range from one pilot with the true N. NaN where it does not apply."""
    summary = gsib.analyze(counts, clusters).summary
    sample_range = SampleSizeRange(**summary["samples_to_find"] or {})
    row = {"structure": float(summary["structure_found"])}
    row["taken as dependent"] = row["structure"] * (summary["samples_to_find"] is None)
    row["gave a range"] = float(sample_range.high is not None)
    if sample_range.samples and sample_range.low and sample_range.high:
        row["range held"] = float(sample_range.low <= true_sample_size <= sample_range.high)
        row["high / low"] = sample_range.high / sample_range.low
        row["estimate / truth"] = sample_range.samples / true_sample_size
    elif sample_range.low:
        row["lone lower end held"] = float(sample_range.low <= true_sample_size)
    return row


def check_pilot(kinds: list[str], seed: int) -> None:
    rng = np.random.default_rng(seed)
    rows = []
    for setting in list(generate_settings(kinds, 5, rng)):
        true_sample_size = measure_sample_size(setting, gsib.SymmetricBottleneck, rng)
        sizes = {name: factor * setting.plan.threshold for name, factor in PILOT_MULTIPLES.items()}
        for pilot, n in (sizes | {"half the true N": true_sample_size / 2}).items():
            for clusters in (None, setting.groups):
                counts = setting.draw_sample(n, rng)
                key_columns = {"kind": setting.kind, "pilot": pilot}
                key_columns["clusters"] = "given" if clusters else "chosen"
                rows.append(key_columns | evaluate_pilot(counts, clusters, true_sample_size))
    table = pd.DataFrame(rows).assign(pilots="all")
    for key in ("kind", "pilot", "clusters", "pilots"):
        print(format_summary(table, key), end="\n\n")


def format_summary(table: pd.DataFrame, key: str | list[str]) -> str:
    def format_fraction(outcomes: pd.Series) -> str:
        return f"{outcomes.sum():.0f} of {outcomes.count()}"

    figures = table.select_dtypes("number")
    aggregations = {column: "median" if "/" in column else format_fraction for column in figures}
    return table.groupby(key, sort=False).agg(aggregations).round(2).to_string()


def check_real(path: str, clusters: int, seed: int) -> None:
    """The true N is that at which a fit keeps the target fraction of what the whole table's does.

    Both are scored on a fifth of the counts that no fit sees. With unlimited data a fit
    would keep more, so this N is too low where the whole table is still short of samples.
    """
    rng, table = np.random.default_rng(seed), sp.csr_array(gsib.read_table(path).counts, dtype=int)

    def thin_counts(counts: sp.csr_array, n: float) -> sp.csr_array:
        part = counts.copy()
        part.data = rng.binomial(part.data, min(n / counts.sum(), 1))
        return part

    held_out = thin_counts(table, table.sum() / 5)
    training_counts = table - held_out

    def measure_information(n: float) -> float:
        model = gsib.SymmetricBottleneck(clusters).fit(thin_counts(training_counts, n))
        labels = model.row_labels_, model.column_labels_
        return gsib.Compression(held_out, *labels).value(gsib.I_TX_TY)

    attainable = measure_information(training_counts.sum())
    true_sample_size = find_target_sample_size(
        lambda n: np.mean([measure_information(n) for _ in range(3)]) / attainable,
        40 * max(training_counts.shape),
    )
    rows = [
        {"pilot": f"{fraction:g} of the true N"}
        | evaluate_pilot(
            thin_counts(table, fraction * true_sample_size), clusters, true_sample_size
        )
        for fraction in (0.125, 0.25, 0.5, 1)
        for _ in range(2)
    ]
    print(f"{path}: {table.sum():,} counts, {clusters} clusters, true N {true_sample_size:,.0f}")
    print(format_summary(pd.DataFrame(rows), "pilot"), end="\n\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["pilot", "bursts", "real"])
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--clusters", nargs="*", type=int, default=[])
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    if options.check == "pilot":
        check_pilot([*KINDS, "unequal groups"], options.seed)
    elif options.check == "bursts":
        check_pilot(["uniform bursty", "zipf bursty"], options.seed)
    for path, clusters in zip(options.tables, options.clusters, strict=True):
        check_real(path, clusters, options.seed)
