"""pandas, polars and Arrow frames, read by the same rules as files."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from gsib.distributions.checks import validate_count_matrix
from gsib.io.layout import Body, TableLayout
from gsib.io.selection import join_levels
from gsib.io.table import NamedCounts
from gsib.messages import format_option

HEAD_ROW_COUNT = 50


def to_frame(source: Any) -> pd.DataFrame:
    """Convert a frame of any library that exports Arrow data, a Series or an array to pandas."""
    if hasattr(source, "schema"):
        source = pa.table(source).to_pandas()
    frame = pd.DataFrame(source)  # masked values become NaN
    if frame.empty:
        raise ValueError(f"the frame is empty: its shape is {frame.shape}")
    return frame


def format_labels(axis: pd.Index) -> list[str]:
    """Return the labels of a frame's `axis` as names, with any levels joined."""
    return join_levels([*map(str, label)] if axis.nlevels > 1 else [str(label)] for label in axis)


def create_frame_layout(frame: pd.DataFrame) -> TableLayout:
    """Present `frame` as a table with one header row, whose lines are positions from 1."""

    def load_body(columns: list[int], header_count: int) -> Body:
        arrays = []
        for _, column in frame.iloc[:, columns].items():
            is_numeric = pd.api.types.is_any_real_numeric_dtype(column)
            values = column.to_numpy(na_value=np.nan) if is_numeric and column.hasnans else column
            arrays.append(
                pa.chunked_array(
                    [np.asarray(values) if is_numeric else pa.array(column.astype("str"))]
                )
            )
        return arrays, np.arange(1, len(frame) + 1), []

    rows = frame.head(HEAD_ROW_COUNT).astype(object).fillna("").to_numpy().astype(str).tolist()
    return TableLayout([format_labels(frame.columns), *rows], load_body)


def read_count_frame(frame: pd.DataFrame) -> NamedCounts:
    """Return a numeric `frame` as counts, unless it may hold an observation in each row."""
    row_count, width = frame.shape
    is_unnamed = frame.index.name is None and frame.index.dtype.kind in "iu"
    max_list_width = 3 if frame.columns.dtype.kind in "iu" else max(6, row_count / 10)
    if is_unnamed and width <= max_list_width and row_count > (2 if width == 2 else 9):
        raise ValueError(
            f"the frame of shape {frame.shape} may hold observations or counts: pass "
            f"{format_option('x')} and {format_option('y')}, or for counts name its rows, as "
            "with frame.rename_axis('row')"
        )
    counts = validate_count_matrix(frame, allow_margins=True)
    variables = str(frame.index.name or "X"), str(frame.columns.name or "Y")
    return NamedCounts(
        counts, format_labels(frame.index), format_labels(frame.columns), variables=variables
    )
