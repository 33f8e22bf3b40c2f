"""Detection of rows that hold the totals of a labelled count matrix."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

# The margin labels of pandas, R and Excel. The second pattern also matches ordinary words.
TOTAL_LABEL = re.compile(r"\W*((grand|row|col|column)[\W_]*)?totals?\W*", re.I)
MARGIN_LABEL = re.compile(rf"{TOTAL_LABEL.pattern}|\W*(all|sum|margin|overall|subtotal)\W*|", re.I)
EXACT_TOLERANCE = 1e-9
MANUAL_TOTAL_TOLERANCE = 0.05  # manually entered totals are often inexact
MIN_UNLABELLED_SUMMAND_COUNT = 3


def find_total_rows(
    counts: sp.sparray,
    labels: Sequence[Any],
    candidate_pattern: re.Pattern[str] = MARGIN_LABEL,
    total_pattern: re.Pattern[str] = TOTAL_LABEL,
) -> list[int]:
    """Return the indices of the rows that are labelled as totals and equal the sum of the others.

    A row is a candidate if any level of its label matches `candidate_pattern`. If the label
    matches `total_pattern`, the sum may differ by `MANUAL_TOTAL_TOLERANCE`.
    """
    label_levels = (label if isinstance(label, tuple) else (label,) for label in labels)
    candidates = [
        index
        for index, levels in enumerate(label_levels)
        if any(candidate_pattern.fullmatch(str(level)) for level in levels)
    ]
    if not candidates or len(labels) < 2:
        return []
    counts = sp.csr_array(counts)
    column_sums = counts.sum(axis=0)
    data_sums = column_sums - counts[candidates].sum(axis=0)
    for rows in [*([index] for index in candidates), candidates]:
        is_unambiguous = all(total_pattern.fullmatch(str(labels[index])) for index in rows)
        total = counts[rows].sum(axis=0)
        distance = min(np.abs(total - sums).sum() for sums in (data_sums, column_sums - total))
        tolerance = MANUAL_TOTAL_TOLERANCE if is_unambiguous else EXACT_TOLERANCE
        if distance < tolerance * total.sum() and (is_unambiguous or len(labels) > 2):
            return rows
    return []


def check_no_total_row(counts: sp.sparray, labels: Sequence[Any], axis_name: str) -> None:
    """Raise ValueError if a row of `counts` holds the totals of the others."""
    total_rows = find_total_rows(counts, labels)
    if total_rows or _has_trailing_total(counts, labels):
        label = labels[total_rows[-1] if total_rows else -1]
        raise ValueError(
            f"{axis_name} {label!r} is the sum of other {axis_name}s. Drop it, or pass an "
            "unlabelled array if it holds data."
        )


def _has_trailing_total(counts: sp.sparray, labels: Sequence[Any]) -> bool:
    """Detect a total in any language: a text-labelled last row that is the sum of the others.

    A constant row is exempt, because symmetric channels produce such sums.
    """
    if len(labels) <= MIN_UNLABELLED_SUMMAND_COUNT or not isinstance(labels[-1], str | tuple):
        return False
    last_row = sp.csr_array(counts)[[-1]].toarray()[0]
    is_sum = np.allclose(2 * last_row, counts.sum(axis=0), rtol=EXACT_TOLERANCE, atol=0)
    return bool(is_sum and np.ptp(last_row) > 0)
