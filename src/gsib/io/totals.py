"""Rows and columns that only sum up others, and would count samples twice."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, takewhile

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.sparse as sp

from gsib.distributions.checks import IntArray
from gsib.distributions.totals import find_total_rows
from gsib.io.selection import LEVEL_SEPARATOR, match_names
from gsib.io.table import NamedCounts, ReadOptions
from gsib.messages import format_names, format_option

TOTAL_PATTERN = re.compile(
    r"\W*((grand|row|col|column)[\W_]*)?(tota(ls?|ux|le|al)|gesamt\w*|summe)(\W+g.n.ral)?\W*", re.I
)
SUM_PATTERN = re.compile(rf"{TOTAL_PATTERN.pattern}|\W*(all|sum|margin|overall|subtotal)\W*|", re.I)
SUMMARY_PATTERN = re.compile(rf"{SUM_PATTERN.pattern}mean|average|median|sd|sem|std\w*", re.I)
SUBTOTAL_PATTERN = re.compile(
    r".*sub.?total.*|total[\W_]+\w.*|.*\w[\W_]+total|.* / (all|sum)", re.I
)
MAX_SEARCHED_SYMBOLS = 300  # only tables made to be read have subtotals
MAX_SUMMARY_ROWS = 8
SUM_TOLERANCE = 1e-3  # relative, for the sum of rounded features
MAX_SUBTOTAL_STRIDE = 4


def drop_totals(
    table: NamedCounts,
    options: ReadOptions,
    non_count_names: Sequence[str] = (),
    detect_sums: bool = True,
) -> NamedCounts:
    """Drop totals and the symbols in `options.drop`. Raise on subtotals or `non_count_names`."""
    counts = table.counts
    non_count_names, notes, masks = list(non_count_names), list(table.notes), []
    # In any language, a last row and a last column of one name may hold the margins.
    has_corner = (
        table.row_names[-1] == table.column_names[-1] and 4 * counts[-1, -1] == counts.sum()
    )
    sides = ("row", counts, table.row_names), ("column", counts.T, table.column_names)
    for side, matrix, names in sides:
        is_dropped = match_names(names, options.drop)
        if is_dropped.any():
            notes.append(f"Left out the {side}s {format_names(compress(names, is_dropped))}.")
        if detect_sums:
            is_user_specified = match_names(names, [*options.drop, *options.keep])
            totals, subtotals = _find_sums(sp.csr_array(matrix), names, has_corner)
            if is_dropped.any() and not totals:  # dropped rows may be percentages, outside the sum
                totals = _find_named_totals(
                    sp.csr_array(matrix), names, np.flatnonzero(~is_dropped)
                )
            non_count_names += [
                names[index]
                for index in subtotals
                if not is_user_specified[index] and index not in totals
            ]
            if totals := [index for index in totals if not is_user_specified[index]]:
                notes.append(f"Left out the total {side} {format_names(names[i] for i in totals)}.")
                is_dropped[totals] = True
        masks.append(~is_dropped)
    if non_count_names:
        raise ValueError(
            f"{format_names(non_count_names)} may be subtotals, summaries or annotations; "
            f"to omit them, add {format_option('drop', non_count_names[:100])}; list categories "
            f"in {format_option('keep')}, or select the counts with {format_option('columns')}"
        )
    return replace(table, notes=notes).select_symbols(*masks)


def check_dropped_names(options: ReadOptions, names: Sequence[str]) -> None:
    """Raise `ValueError` if an entry of `options.drop` matches none of `names`."""
    if unknown_names := [name for name in options.drop if not match_names(names, [name]).any()]:
        raise ValueError(f"{format_option('drop', unknown_names)} matches no name in the table")


def find_summary_rows(
    frame: pd.DataFrame, labels: pa.ChunkedArray, lines: IntArray, options: ReadOptions
) -> list[int]:
    """Return the last lines of a list that are labelled as summaries, or sum up the features."""
    last_labels = [str(label).strip() for label in labels[-MAX_SUMMARY_ROWS:].to_pylist()]
    summaries = list(takewhile(SUMMARY_PATTERN.fullmatch, reversed(last_labels)))
    numbers = frame.select_dtypes(float).to_numpy()
    is_features = bool(numbers.size) and not options.count
    data_labels = labels[: len(labels) - len(summaries)] if summaries or is_features else labels[:0]
    names = [str(label).strip() for label in data_labels.unique().to_pylist()]
    totals = list(filter(TOTAL_PATTERN.fullmatch, names))
    if is_features and totals and not match_names(totals, options.keep).all():
        if not match_names(totals, options.drop).all():
            hint = f"{format_option('drop', totals)} or {format_option('keep', totals)}"
            raise ValueError(f"the rows {format_names(totals)} may be totals; pass {hint}")
        return lines[labels.to_pandas().str.strip().isin([*totals, *summaries])].tolist()
    if options.skip_footer is not None or match_names(last_labels[-1:], options.keep).any():
        return []
    if summaries and set(summaries).isdisjoint(names):
        return lines[-len(summaries) :].tolist()
    sums = np.nansum(numbers[:-1], axis=0)
    is_long = is_features and len(frame) > MAX_SUMMARY_ROWS and sums.any()
    return [frame.index[-1]] if is_long and np.allclose(numbers[-1], sums, SUM_TOLERANCE, 0) else []


def _find_sums(counts: sp.csr_array, names: Sequence[str], has_corner: bool) -> tuple[list, list]:
    """Return the rows that are totals, and those that may sum some of the others."""
    row_sums = counts.sum(axis=1)
    column_sums = counts.sum(axis=0)
    largest_index = int(row_sums.argmax())
    largest_row = counts[[largest_index]].toarray()[0]
    is_half = len(names) > 2 and (2 * largest_row == column_sums).all()
    if is_half and (has_corner or _is_significant_match(largest_row, len(names))):
        totals = [largest_index]
    else:
        totals = _find_named_totals(counts, names, np.arange(len(names)))
    other_indices = np.setdiff1d(np.flatnonzero(row_sums), totals, assume_unique=True)
    subtotals = []
    if 2 < len(other_indices) <= MAX_SEARCHED_SYMBOLS:
        subtotals = other_indices[
            _find_subtotals(counts[other_indices], [names[i] for i in other_indices])
        ].tolist()
    if subtotals and not totals:
        totals = _find_named_totals(
            counts, names, np.setdiff1d(other_indices, [*{*subtotals} - {largest_index}])
        )
    is_named_total = TOTAL_PATTERN.fullmatch(names[largest_index])
    if not totals and is_named_total and (4 * largest_row >= column_sums).all():
        subtotals.append(largest_index)
    return totals, sorted(set(subtotals) - set(totals))


def _find_named_totals(counts: sp.csr_array, names: Sequence[str], rows: IntArray) -> list[int]:
    labels = [names[row] for row in rows]
    levels = [tuple(name.split(LEVEL_SEPARATOR)) if " / " in name else name for name in labels]
    return rows[find_total_rows(counts[rows], levels, SUM_PATTERN, TOTAL_PATTERN)].tolist()


def _find_subtotals(counts: sp.csr_array, names: list[str]) -> list[int]:
    """Return the rows that sum a run of others, adjacent or evenly spaced, or are named so."""
    # Equal sums of rows have equal hashes, in modular arithmetic.
    keys = np.random.default_rng(0).integers(2**63, size=counts.shape[1], dtype=np.uint64)
    hashes = (counts * 1000).rint().astype(np.uint64) @ keys
    rows = range(len(names))
    strides = range(1, MAX_SUBTOTAL_STRIDE + 1)
    run_hashes = np.concatenate(
        [hashes[row::step].cumsum()[1:] for row in rows for step in strides]
    )
    matches = np.flatnonzero(np.isin(hashes, run_hashes)).tolist()
    subtotals = [row for row in matches if _is_significant_match(counts[[row]].data, len(names))]
    is_large = counts.sum(axis=1) >= 2 * counts.sum(axis=1).min()
    subtotals += [row for row in rows if is_large[row] and SUBTOTAL_PATTERN.fullmatch(names[row])]
    # Among subtotals, a row that equals the next is that of a group of one.
    return [*subtotals, *np.flatnonzero(hashes[:-1] == hashes[1:]).tolist()] if subtotals else []


def _is_significant_match(values: np.ndarray, row_count: int) -> bool:
    """A count c equals an unrelated sum with probability 1/√(4πc), in `row_count`² comparisons."""
    distinct_values = np.unique(values[values >= 1])
    return len(distinct_values) > 2 and np.log(
        4 * np.pi * distinct_values
    ).sum() / 2 > 5 + 2 * np.log(row_count)
