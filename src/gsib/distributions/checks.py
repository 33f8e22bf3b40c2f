"""Validation of count matrices and scalar parameters, and the library's array type aliases."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gsib.distributions.totals import check_no_total_row

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.int64]
Alpha = float | tuple[float, float]
Seed = int | np.random.Generator | None


class NonNumericError(ValueError, TypeError):
    """A non-numeric cell: a ValueError like all invalid input, and a TypeError for scikit-learn."""


def validate_count_matrix(
    table: Any, allow_margins: bool = False, allow_zeros: bool = False
) -> sp.csr_array:
    """Return a float64 CSR copy of `table`, with sorted indices and no duplicates or stored zeros.

    `allow_margins` accepts a DataFrame with a total row or column, and `allow_zeros` an all-zero
    table. The messages contain the phrases that scikit-learn's estimator checks expect.
    """
    table = convert_to_pandas(table)
    is_frame = hasattr(table, "columns")
    matrix = _to_matrix(table)
    if matrix.ndim != 2:
        raise ValueError(
            f"table must have two dimensions, with X on the rows, got shape {matrix.shape}. "
            "Reshape your data."
        )
    if matrix.shape[1] == 0:
        raise ValueError(
            f"table has no columns: 0 feature(s) (shape={matrix.shape}) while a minimum of 1 "
            "is required."
        )
    if np.iscomplexobj(matrix):
        raise ValueError(f"Complex data not supported: table has dtype {matrix.dtype}")
    # Converting first keeps duplicate COO entries from overflowing a narrow integer type.
    counts = sp.csr_array(matrix.astype(np.float64, copy=sp.issparse(matrix)))
    counts.sum_duplicates()
    _check_nonnegative(counts)
    counts.eliminate_zeros()
    if counts.nnz == 0 and not (allow_zeros and counts.shape[0]):
        raise ValueError(f"table of shape {counts.shape} is all zeros")
    if is_frame and not allow_margins:
        check_no_total_row(counts, table.index, "row")
        check_no_total_row(counts.T, table.columns, "column")
    return counts


def convert_to_pandas(table: Any) -> Any:
    """Convert a polars or Arrow object to its pandas equivalent; return others unchanged."""
    return table.to_pandas() if hasattr(table, "to_pandas") else table


def to_unmasked_array(values: Any, name: str) -> NDArray[Any]:
    """Return `values` as an ndarray. A masked entry is an error: conversion would expose it."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        index = np.argwhere(np.ma.getmaskarray(values))[0].tolist()
        raise ValueError(f"{name} has a masked entry at index {index}. Fill or remove it first.")
    return np.asarray(values)


def _to_matrix(table: Any) -> Any:
    """Return the sparse matrix or the numeric array that `table` holds."""
    if sp.issparse(table):
        return table
    if sp.issparse(getattr(table, "counts", None)):
        return table.counts
    if hasattr(table, "columns") and hasattr(table, "sparse") and table.size:
        return table.sparse.to_coo()
    cells = to_unmasked_array(table, "table")
    if cells.dtype.kind in "biufc" or cells.ndim != 2:
        return cells
    for (row, column), cell in np.ndenumerate(cells):
        if not isinstance(cell, Real):
            raise NonNumericError(
                f"table has {cell!r} at row {row}, column {column}: the argument must be a table "
                "with no strings or other objects, only numbers"
            )
    return cells


def _check_nonnegative(counts: sp.csr_array) -> None:
    invalid_indices = np.flatnonzero(~(np.isfinite(counts.data) & (counts.data >= 0)))
    if invalid_indices.size:
        index = invalid_indices[0]
        row = np.searchsorted(counts.indptr, index, side="right") - 1
        value = counts.data[index]
        cause = "Negative values in data" if value < 0 else "NaN or infinity in data"
        raise ValueError(
            f"table must be finite and non-negative, got {value} at row {row}, "
            f"column {counts.indices[index]} ({cause})"
        )


def validate_integer(value: Any, name: str, min_value: int = 1) -> int:
    """Return `value` as an int of at least `min_value`. Accept integral floats such as 1e4."""
    is_integer = isinstance(value, Integral) or (
        isinstance(value, Real) and float(value).is_integer()
    )
    if not is_integer or value < min_value:
        raise ValueError(f"{name} must be an integer of at least {min_value}, got {value!r}")
    return int(value)


def validate_cluster_count(
    n_clusters: Any, symbol_count: int, name: str = "n_clusters", max_count: int | None = None
) -> int:
    """Return `n_clusters` as an int from 1 to `symbol_count`, and at most `max_count`."""
    cluster_count = validate_integer(n_clusters, name)
    if cluster_count > symbol_count:
        raise ValueError(
            f"{name}={cluster_count} requests more clusters than the {symbol_count:,} symbols"
        )
    if max_count is not None and cluster_count > max_count:
        raise ValueError(f"{name}={cluster_count} exceeds the limit of {max_count:,}")
    return cluster_count


def validate_fraction(value: Any, name: str) -> float:
    """Return `value` as a float in [0, 1]."""
    if not (isinstance(value, Real) and 0 <= float(value) <= 1):
        raise ValueError(f"{name} must be a number from 0 to 1, got {value!r}")
    return float(value)


def expand_per_side(value: Any, name: str) -> tuple[Any, Any]:
    """Return a scalar or a pair as (value for X, value for Y)."""
    if np.ndim(value) == 0:
        return value, value
    if len(value) != 2:
        raise ValueError(f"{name} must be one value or a pair (for X, for Y), got {value!r}")
    return value[0], value[1]


def validate_size_pair(value: Any, name: str) -> tuple[int, int]:
    """Return a positive integer or a pair as two Python ints, whose product cannot overflow."""
    size_x, size_y = expand_per_side(value, name)
    return validate_integer(size_x, name), validate_integer(size_y, name)


def validate_alphas(alpha: Alpha) -> tuple[float, float]:
    """Return (α for X, α for Y), each in [0, 1]."""
    alpha_x, alpha_y = expand_per_side(alpha, "alpha")
    return validate_fraction(alpha_x, "alpha"), validate_fraction(alpha_y, "alpha")


def validate_beta(beta: Any) -> float:
    """Return `beta` as a float in [0, ∞]."""
    if not (isinstance(beta, Real) and float(beta) >= 0):
        raise ValueError(f"beta must be a number from 0 to infinity, got {beta!r}")
    return float(beta)
