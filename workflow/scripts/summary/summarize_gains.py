"""Join the sample complexity ratios of all studies, and fit their scaling exponents."""

from collections.abc import Mapping
from math import nan
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from common.job import Row, load_table, save_table, start
from common.sample_complexity import MIN_SIZE_COUNT, MIN_SIZE_SPAN

type Tables = Mapping[str, pd.DataFrame]

SIGNIFICANCE_LEVEL = 0.05
LAW_TOLERANCE = 2  # the factor by which a ratio may differ from the blocks' and follow their law
SERIES_COLUMNS = ["encoders", "case", "rival", "target"]
RATIO_COLUMNS = ["ratio", "ratio_low", "ratio_high"]
EXPONENT_COLUMNS = ["exponent", "exponent_low", "exponent_high"]
GAIN_COLUMNS = ["encoders", "symbols", "rival", *RATIO_COLUMNS, "case", "target", "bound"]
PRIMARY_SCORES = {
    "fixed": "squared_error",
    "pooled": "shared",
    "chosen_count": "own",
    "lopsided": "x_alone",
}
HEADLINE_BASELINES = "independent", "best", "other_pools"


def tabulate_gains(tables: Tables, words_target: float) -> pd.DataFrame:
    """Return one row for each setting, size and baseline."""
    unconstrained_rows = _get_unconstrained_rows(tables).query("kind == 'base'")
    parts = [
        unconstrained_rows.assign(case="planted groups"),
        _get_primary_rows(tables),
        _get_word_rows(tables, words_target),
        tables["linear_gain"].assign(encoders="linear"),
    ]
    return pd.concat([part[GAIN_COLUMNS] for part in parts], ignore_index=True)


def fit_exponent(rows: pd.DataFrame, size_column: str) -> Row:
    """Return the log-log slope of the ratio, over the largest sizes at which it is not a bound.

    Those are `MIN_SIZE_COUNT` sizes, or as many more as span a factor of `MIN_SIZE_SPAN`. The 95%
    interval adds the ratios' half-widths in quadrature. That treats them as independent, and is
    conservative where sizes share samples.
    """
    rows = rows[rows.bound == "none"].dropna(subset="ratio").sort_values(size_column)
    sizes = rows[size_column].to_numpy(float)
    while len(sizes) > MIN_SIZE_COUNT and sizes[-1] >= MIN_SIZE_SPAN * sizes[1]:
        sizes = sizes[1:]
    size_range = {"smallest": min(sizes, default=nan), "largest": max(sizes, default=nan)}
    if len(set(sizes)) < MIN_SIZE_COUNT:
        return size_range | dict.fromkeys(EXPONENT_COLUMNS, nan)
    log_ratios, log_lows, log_highs = np.log(rows[RATIO_COLUMNS].tail(len(sizes)).to_numpy().T)
    deviations = np.log(sizes) - np.log(sizes).mean()
    weights = deviations / (deviations @ deviations)
    half_width = np.linalg.norm(weights * (log_highs - log_lows) / 2)
    interval = weights @ log_ratios + half_width * np.array([0, -1, 1])
    return size_range | dict(zip(EXPONENT_COLUMNS, interval, strict=True))


def tabulate_exponents(ratios: pd.DataFrame, keys: list[str], size_column: str) -> pd.DataFrame:
    """Return the exponent of each series of `ratios`, which the columns `keys` identify."""
    return pd.DataFrame(
        dict(zip(keys, values, strict=True)) | fit_exponent(rows, size_column)
        for values, rows in ratios.groupby(keys, sort=False)
    )


def tabulate_headline(tables: Tables, exponents: pd.DataFrame) -> pd.DataFrame:
    """Return the plug-in, best-estimator and equal-side-information ratios of each block task.

    They are those of the largest alphabet on which all three were measured.
    """
    rows = _get_primary_rows(tables)
    sizes = rows[rows.rival == "best"].groupby(["encoders", "case"], as_index=False).symbols.max()
    rows = (
        rows[rows.rival.isin(HEADLINE_BASELINES)].merge(sizes).merge(exponents, on=SERIES_COLUMNS)
    )
    columns = [*SERIES_COLUMNS, "symbols", "per_pool", "estimator", "simultaneous_estimator"]
    return rows[[*columns, "bound", *RATIO_COLUMNS, *EXPONENT_COLUMNS]]


def tabulate_collision_ratios(tables: Tables, words_target: float) -> pd.DataFrame:
    """Return the plug-in ratio against the collision alphabet size S, for every kind of data.

    `blocks_low` and `blocks_high` are the block model's least and greatest ratio at that S, over
    its cases. `position` is "below" or "above" if the 95% interval misses that range by more than
    a factor of `LAW_TOLERANCE`, and "not compared" for the blocks and beyond their largest S.
    """
    parts = [_get_primary_rows(tables).query("encoders == 'pooled'")]
    parts.append(_get_word_rows(tables, words_target))
    if "recording_gain" in tables:
        recording = tables["recording_gain"]
        parts.append(recording.assign(encoders="recording", case=recording.recording.astype(str)))
    columns = ["encoders", "case", "collision_alphabet_size", "bound", *RATIO_COLUMNS]
    rows = pd.concat(
        [part.loc[part.rival.isin(["independent", "plug_in"]), columns] for part in parts],
        ignore_index=True,
    ).dropna()
    log_sizes = np.log(rows.collision_alphabet_size)
    blocks = rows.query("encoders == 'pooled' and bound == 'none'").sort_values(columns[2])
    block_ratios = pd.DataFrame(
        {
            case: np.exp(
                np.interp(log_sizes, log_sizes[curve.index], np.log(curve.ratio), right=nan)
            )
            for case, curve in blocks.groupby("case")
        },
        rows.index,
    )
    low, high = block_ratios.min(axis=1), block_ratios.max(axis=1)
    conditions = {
        "not compared": (rows.encoders == "pooled") | low.isna(),
        "below": rows.ratio_high < low / LAW_TOLERANCE,
        "above": rows.ratio_low > high * LAW_TOLERANCE,
    }
    position = np.select(list(conditions.values()), list(conditions), "consistent")
    return rows.assign(blocks_low=low, blocks_high=high, position=position)


def tabulate_solutions(tables: Tables) -> pd.DataFrame:
    """Compare GSIB with two plug-in GIBs on every fitted table, by every score.

    `outcome` is 1 where GSIB needs fewer samples and −1 where it needs more, by a t test with
    Bonferroni's correction for the number of rows.
    """
    unconstrained_rows = _get_unconstrained_rows(tables)
    unconstrained_rows = unconstrained_rows.query("rival == 'independent' and kind != 'search'")
    objective_ratios = {name: unconstrained_rows[f"own_loss_{name}"] for name in RATIO_COLUMNS}
    other_rows = tables["gain_needed"].query(
        "rival == 'independent' and at_target and encoders != 'fixed' and dial != 'word_length'"
        " and (dial != 'wrong_fraction' or wrong_fraction > 0)"
    )
    parts = [
        unconstrained_rows.assign(score="shared"),
        unconstrained_rows.assign(score="own", **objective_ratios),
        other_rows,
    ]
    columns = ["encoders", "case", "symbols", "score", "replicates", *RATIO_COLUMNS]
    rows = pd.concat([part[columns] for part in parts], ignore_index=True).dropna()
    # The end of the interval that is nearer to 1, so that a bound counts only in its direction.
    limits = rows.ratio_low.where(rows.ratio > 1, rows.ratio_high).clip(lower=np.finfo(float).tiny)
    corrected_quantiles, quantiles = (
        stats.t.isf(SIGNIFICANCE_LEVEL / test_count / 2, rows.replicates - 1)
        for test_count in (max(len(rows), 1), 1)
    )
    half_widths = abs(np.log(limits / rows.ratio)) * corrected_quantiles / quantiles
    log_ratios = np.log(rows.ratio)
    return rows.assign(outcome=1 * (log_ratios > half_widths) - (log_ratios < -half_widths))


def summarize_gains(tables: Tables, words_target: float) -> dict[str, pd.DataFrame]:
    """Return every output table by name."""
    gains = tabulate_gains(tables, words_target)
    exponents = tabulate_exponents(gains, SERIES_COLUMNS, "symbols")
    collision_ratios = tabulate_collision_ratios(tables, words_target)
    return {
        "gain": gains,
        "gain_exponents": exponents,
        "gain_headline": tabulate_headline(tables, exponents),
        "gain_collision": collision_ratios,
        "gain_collision_exponents": tabulate_exponents(
            collision_ratios, ["encoders", "case"], "collision_alphabet_size"
        ),
        "solutions": tabulate_solutions(tables),
    }


def _get_primary_rows(tables: Tables) -> pd.DataFrame:
    """Return the gain study's size sweeps, by the score that defines each task."""
    rows = tables["gain_needed"]
    return rows[(rows.dial == "symbols") & (rows.score == rows.encoders.map(PRIMARY_SCORES))]


def _get_unconstrained_rows(tables: Tables) -> pd.DataFrame:
    rows = tables["efficiency_needed"].rename(columns={"size_x": "symbols", "arm": "rival"})
    rows = rows[rows.rival.isin(["independent", "corrected", "double_clustering"])]
    return rows.assign(encoders="free", case=rows.setting)


def _get_word_rows(tables: Tables, target: float) -> pd.DataFrame:
    rows = tables["words_gain"]
    return rows[np.isclose(rows.target, target)].assign(encoders="words")


if __name__ == "__main__":
    job = start()
    inputs = {Path(path).stem: load_table(path) for path in job.input.tables}
    for table_name, table in summarize_gains(inputs, job.params.words_target).items():
        save_table(table, job.output[table_name])
