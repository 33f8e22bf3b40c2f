"""Measure fixed-encoder errors and held-out learning curves on one table of flights."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

import gsib
from common.estimates import estimate_mean, estimate_rms
from common.job import Row, save_table, seed_for, start
from fitted.fitting import fit_methods
from fitted.flights.data import Flights, load_flights
from fitted.methods import OBJECTIVES, PAPER_METHODS
from fitted.scoring import compute_relevances
from gsib.distributions.joint import Table


class Settings(NamedTuple):
    """The keys of `config.flights`."""

    clusters: int
    samples: list[int]
    resamples: int
    splits: int
    trials: int


def measure_loss_errors(
    compression: gsib.Compression, settings: Settings, seed: int
) -> Iterator[Row]:
    """Yield the RMS error of both losses at β = ∞, with the full table as the population."""
    losses = [OBJECTIVES[method] for method in PAPER_METHODS]
    size_x, size_y = compression.shape
    for sample_size in sorted(settings.samples):
        sample_seed = seed_for(seed, resample=sample_size)
        estimates = gsib.resample(losses, compression, sample_size, settings.resamples, sample_seed)
        for method, loss, estimate in zip(PAPER_METHODS, losses, estimates.T, strict=True):
            squared_errors = (estimate - compression.value(loss)) ** 2
            yield {
                "size_x": size_x,
                "size_y": size_y,
                "n": sample_size,
                "arm": method,
                **estimate_rms(squared_errors).to_simulation_columns("rms"),
                "rms_theory": gsib.rms_error(loss, compression, sample_size),
            }


def score_splits(flights: Flights, settings: Settings, seed: int) -> Iterator[Row]:
    """Fit to N flights from a random half, and yield I(Tx;Ty) on them and on the other half."""
    for split in range(settings.splits):
        order = np.random.default_rng(seed_for(seed, split=split)).permutation(len(flights.x))
        train_indices, test_indices = np.array_split(order, 2)
        test_joint = Table(flights.count_pairs(test_indices))
        for sample_size in sorted(settings.samples):
            counts = flights.count_pairs(train_indices[:sample_size])
            fit_seed = seed_for(seed, split=split, n=sample_size)
            fits = fit_methods(counts, settings.clusters, fit_seed, trial_count=settings.trials)
            for method, encoders in fits.items():
                yield {
                    "n": sample_size,
                    "arm": method,
                    "held_out": compute_relevances(test_joint, *encoders).tx_ty,
                    "in_sample": compute_relevances(Table(counts), *encoders).tx_ty,
                }


def measure_learning_curves(flights: Flights, settings: Settings, seed: int) -> Iterator[Row]:
    """Yield each method's mean scores over the splits, and its paired difference from GSIB."""
    for sample_size, rows in pd.DataFrame(score_splits(flights, settings, seed)).groupby("n"):
        reference_scores = rows.held_out[rows.arm == "simultaneous"].to_numpy()
        for method, scores in rows.groupby("arm", sort=False):
            difference = estimate_mean(reference_scores - scores.held_out)
            yield {
                "n": sample_size,
                "arm": method,
                **estimate_mean(scores.held_out).to_error_columns("held_out"),
                **estimate_mean(scores.in_sample).to_error_columns("in_sample"),
                **difference.to_interval_columns("simultaneous_lead"),
            }


def measure_full_fits(counts: sp.csr_array, settings: Settings, seed: int) -> Iterator[Row]:
    """Yield both objectives for each method's fits to the full table."""
    fits = [
        fit_methods(
            counts, settings.clusters, seed_for(seed, search=replicate), trial_count=settings.trials
        )
        for replicate in range(settings.splits)
    ]
    for method in PAPER_METHODS:
        compressions = [gsib.Compression(counts, *encoders[method]) for encoders in fits]
        row = {"arm": method, "flights": counts.sum()}
        for column, objective in zip(("joint", "one_sided"), PAPER_METHODS, strict=True):
            values = [-compression.value(OBJECTIVES[objective]) for compression in compressions]
            row |= estimate_mean(values).to_error_columns(column)
        yield row


if __name__ == "__main__":
    job = start()
    settings = Settings(**job.params.settings)
    y_variable = job.wildcards.against
    seed = seed_for(job.params.seed, against=y_variable)
    flights = load_flights(y_variable)
    counts = flights.count_pairs()
    model = gsib.SymmetricBottleneck(settings.clusters, random_state=seed).fit(counts)
    compression = gsib.Compression(counts, model.row_labels_, model.column_labels_)
    for name, rows in {
        "errors": measure_loss_errors(compression, settings, seed),
        "learning": measure_learning_curves(flights, settings, seed),
        "limits": measure_full_fits(counts, settings, seed),
    }.items():
        save_table(pd.DataFrame({"against": y_variable} | row for row in rows), job.output[name])
