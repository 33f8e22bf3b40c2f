"""Preparation of the input: integer counts, a lag between X and Y, and angular columns."""

from collections.abc import Sequence
from dataclasses import replace
from math import tau

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gsib.distributions.checks import FloatArray, IntArray, validate_count_matrix, validate_integer
from gsib.io.selection import select_columns
from gsib.io.table import FeatureTable, NamedCounts, Observations, check_size
from gsib.messages import format_names, format_option

MAX_SAMPLE_SIZE = 10**15
ANGLE_UNITS = {tau: "radians", 360.0: "degrees"}
ANGLE_TOLERANCE = 0.03  # as a fraction of the period
MIN_WRAP_COUNT = 3


def round_counts(table: NamedCounts, samples: int | None, rng: np.random.Generator) -> NamedCounts:
    """Return `table` with integer counts. Proportions and weights are scaled to `samples`."""
    counts = validate_count_matrix(table.counts, allow_margins=True)
    check_size(counts.shape)
    if samples is None:
        notes = _check_integer_counts(counts)
        counts.data = np.rint(counts.data)
    else:
        samples = validate_integer(samples, "samples")
        notes = [f"Scaled the table, whose sum is {counts.sum():.6g}, to N = {samples:,}."]
    sample_size = samples or int(counts.sum())
    if sample_size > MAX_SAMPLE_SIZE:
        raise ValueError(f"N = {sample_size:,} exceeds the limit of {MAX_SAMPLE_SIZE:,}")
    pairs = table.observations
    if samples is not None and pairs is None:
        counts.data = _round_to_total(counts.data, samples, rng)
    elif pairs is not None and (samples or pairs.count is not None):
        weights = np.ones(len(pairs.row)) if pairs.count is None else pairs.count
        rounded_counts = _round_to_total(weights, sample_size, rng)
        pairs = replace(pairs, count=rounded_counts.astype(np.int64))
        counts = sp.csr_array((rounded_counts, (pairs.row, pairs.column)), counts.shape)
    counts = validate_count_matrix(counts)
    return replace(table, counts=counts, notes=[*table.notes, *notes], observations=pairs)


def _check_integer_counts(counts: sp.csr_array) -> list[str]:
    """Reject proportions and rounded percentages. Return a note if the margins are exactly 100."""
    hint = f"give the number of observations with {format_option('samples')}"
    if not np.allclose(counts.data, np.rint(counts.data), rtol=1e-12, atol=0):
        raise ValueError(f"the table holds proportions or weights, so it has no N: {hint}")
    for side, sums in (("row", counts.sum(axis=1)), ("column", counts.sum(axis=0))):
        if len(sums) > 1 and (sums == 100).all():
            return [f"Every {side} sums to 100. If these are percentages, {hint}."]
        if len(sums) > 2 and (abs(sums - 100) <= 2).all():
            raise ValueError(
                f"every {side} sums to about 100, as rounded percentages do: {hint}; "
                f"if they are counts, that is {counts.sum():.0f}"
            )
    return []


def _round_to_total(weights: FloatArray, total: int, rng: np.random.Generator) -> FloatArray:
    """Scale to `total`, and round to nearest if that preserves it, or else without bias."""
    expected = weights * (total / weights.sum())
    if np.rint(expected).sum() == total:
        return np.rint(expected)
    rounded_values = np.floor(expected)
    order = rng.permutation(len(expected))
    cumulative_remainders = np.cumsum((expected - rounded_values)[order])
    rounded_values[order] += np.diff(np.floor(cumulative_remainders + rng.random()), prepend=0)
    return rounded_values


def apply_lag(data: NamedCounts | FeatureTable, lag: int) -> NamedCounts | FeatureTable:
    """Pair each row's X with the Y of `lag` rows later, within its group."""
    notes = [
        *data.notes,
        f"Paired X in row i with Y in row i {'+' if lag > 0 else '-'} {abs(lag)}.",
    ]
    if isinstance(data, FeatureTable):
        first, second = _find_lagged_rows(data.x.index.to_numpy(), data.group, lag)
        x = data.x.iloc[first]
        group = None if data.group is None else data.group[first]
        return replace(data, x=x, y=data.y.iloc[second].set_axis(x.index), group=group, notes=notes)
    pairs = data.observations
    if pairs is None or pairs.count is not None:
        raise ValueError(f"{format_option('lag', lag)} needs one observation per row, not counts")
    lines = np.arange(len(pairs.row)) if pairs.line is None else pairs.line
    first, second = _find_lagged_rows(lines, pairs.group, lag)
    pair_group = None if pairs.group is None else pairs.group[first]
    pairs = Observations(pairs.row[first], pairs.column[second], group=pair_group)
    counts = sp.csr_array((np.ones(len(first)), (pairs.row, pairs.column)), data.counts.shape)
    return replace(data, counts=counts, observations=pairs, notes=notes)


def _find_lagged_rows(lines: np.ndarray, group: np.ndarray | None, lag: int) -> list[IntArray]:
    """Return the indices of row pairs that are `lag` steps apart. Dropped lines count as steps."""
    group = np.zeros(len(lines), int) if group is None else group
    steps = pd.Series(group).groupby(group).cumcount() + lines - np.arange(len(lines))
    targets = pd.MultiIndex.from_arrays([group, steps + lag])
    partners = pd.MultiIndex.from_arrays([group, steps]).get_indexer(targets)
    if (partners < 0).all():
        raise ValueError(f"{format_option('lag', lag)} leaves no pair among {len(lines):,} rows")
    return [np.flatnonzero(partners >= 0), partners[partners >= 0]]


def inspect_columns(
    data: FeatureTable, circular: Sequence[str]
) -> tuple[dict[str, float], list[str]]:
    """Return the period of each column that is in `circular` or spans a turn, and any notes."""
    columns = dict([*data.x.items(), *data.y.items()])
    requested_names = [list(columns)[index] for index in select_columns(circular, list(columns))]
    periods = {}
    constant_names = [name for name, column in columns.items() if column.nunique() == 1]
    notes = [f"Constant columns: {format_names(constant_names)}."] if constant_names else []
    for name, column in columns.items():
        if column.dtype != float:
            continue
        values = column.to_numpy()
        span = np.ptp(values)
        period = next((turn for turn in ANGLE_UNITS if span <= turn * 1.001), None)
        if name in requested_names and period is None:
            raise ValueError(
                f"{format_option('circular', name)} needs radians or degrees within one turn, "
                f"got values from {values.min():g} to {values.max():g}"
            )
        if period and (name in requested_names or _is_full_turn(values, period)):
            periods[name] = period
            notes.append(f"Took {format_names([name])} as an angle in {ANGLE_UNITS[period]}.")
        elif _has_wraparound(values):
            notes.append(
                f"{format_names([name])} seems to wrap around, but was taken as linear. If it is "
                f"periodic, convert it to degrees and pass {format_option('circular', name)}."
            )
    return periods, notes


def _is_full_turn(values: FloatArray, period: float) -> bool:
    """Whether the values span [0, period] or [-period/2, period/2], and are dense at both ends."""
    for start in (0, -period / 2):
        turns = (values - start) / period
        end_counts = (turns < ANGLE_TOLERANCE).sum(), (turns > 1 - ANGLE_TOLERANCE).sum()
        if turns.min() > -1e-3 and turns.max() < 1 + 1e-3 and min(end_counts) >= MIN_WRAP_COUNT:
            return True
    return False


def _has_wraparound(values: FloatArray) -> bool:
    """Whether a continuous series jumps across its whole range more often than across half."""
    steps = abs(np.diff(values)) / (np.ptp(values) or 1)
    jump_count = (steps > 0.8).sum()
    half_jump_count = (abs(steps - 0.5) < 0.1).sum()
    return bool(jump_count >= MIN_WRAP_COUNT + 2 * half_jump_count and len(np.unique(values)) > 12)
