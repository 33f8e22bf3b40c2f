"""Validation of feature matrices and group labels."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.utils import check_array

from gsib.distributions.checks import IntArray
from gsib.features.scaling import Matrix


def validate_features(data: Any, name: str, categories: list[Any] | None = None) -> Matrix:
    """Return a finite dense or CSR matrix. A vector is one feature, or one per category."""
    if data is None or np.isscalar(data):
        raise ValueError(
            f"{name} must have a row of features for each observation. "
            f"Expected array-like (array or non-string sequence), got {data!r}"
        )
    if np.ma.is_masked(data):
        row_index = np.argwhere(np.ma.getmaskarray(data))[0, 0]
        raise ValueError(f"{name} is masked at row {row_index}: drop that row from X and Y")
    if categories is not None:
        return _encode_categories(data, categories, name)
    if isinstance(data, pd.DataFrame):
        for column, dtype in data.dtypes.items():
            if not pd.api.types.is_numeric_dtype(dtype):
                raise ValueError(
                    f"column {column!r} of {name} must be numeric, got dtype {dtype}: "
                    "encode categories with pandas.get_dummies"
                )
    matrix = check_array(
        data,
        accept_sparse="csr",
        dtype=[np.float64, np.float32],
        ensure_2d=False,
        ensure_all_finite=False,
        input_name=name,
    )
    if matrix.ndim == 1:
        matrix = matrix.reshape(-1, 1)
    if sp.issparse(matrix):
        matrix = sp.csr_array(matrix, dtype=np.float64, copy=True)
        matrix.sum_duplicates()
    if not np.isfinite([matrix.min(), matrix.max()]).all():
        cells = sp.coo_array(matrix)
        index = np.argmin(np.isfinite(cells.data))
        column = (get_feature_names(data) or range(matrix.shape[1]))[cells.col[index]]
        value = "NaN" if np.isnan(cells.data[index]) else "infinite"
        raise ValueError(
            f"{name} is {value} at row {cells.row[index]}, column {column!r}: "
            "drop that row from X and Y, or impute the value"
        )
    return matrix


def get_feature_names(data: Any) -> list[Any] | None:
    """Return the column names of a pandas or polars frame or an Arrow table, else None."""
    names = getattr(data, "column_names", getattr(data, "columns", None))
    return None if names is None else list(names)


def find_categories(data: Any) -> list[Any] | None:
    """Return the distinct values of a categorical or string vector, else None."""
    is_pandas_vector = isinstance(data, pd.Series | pd.Categorical)
    values = data if is_pandas_vector else np.asarray(data)
    if values.ndim == 1 and pd.api.types.infer_dtype(values) in ("categorical", "string"):
        return list(pd.factorize(values, sort=True)[1])
    return None


def _encode_categories(data: Any, categories: list[Any], name: str) -> Matrix:
    """Return an indicator column for each category. An unknown category gives a row of zeros."""
    values = np.asarray(data, dtype=object)
    if values.ndim != 1:
        raise ValueError(f"{name} must be a vector of categories, got shape {values.shape}")
    if (is_missing := pd.isna(values)).any():
        raise ValueError(f"{name} is NaN at row {is_missing.argmax()}: drop that row from X and Y")
    codes = pd.Index(categories).get_indexer(pd.Index(values))
    rows = np.flatnonzero(codes >= 0)
    return sp.csr_array((np.ones(len(rows)), (rows, codes[rows])), (len(codes), len(categories)))


def check_rows_are_paired(x: Any, y: Any, x_row_count: int, y_row_count: int) -> None:
    """Raise if the row counts differ, or if one pandas index is a reordering of the other."""
    if x_row_count != y_row_count:
        raise ValueError(f"X has {x_row_count} rows and Y has {y_row_count}: they must be equal")
    is_indexed = all(isinstance(data, pd.DataFrame | pd.Series) for data in (x, y))
    if is_indexed and not x.index.equals(y.index) and set(x.index) == set(y.index):
        raise ValueError("X and Y have the same index in different orders: use Y.loc[X.index]")


def validate_groups(groups: Any, row_count: int) -> IntArray | None:
    """Return the group index of each row, or None if `groups` is None."""
    if groups is None:
        return None
    if (shape := np.shape(groups)) != (row_count,):
        raise ValueError(f"groups must hold a label for each of the {row_count} rows, got {shape}")
    group_index, labels = pd.factorize(pd.Series(groups), use_na_sentinel=False)
    if len(labels) < 2:
        raise ValueError(f"groups must hold at least two different labels, got {list(labels)}")
    return group_index
