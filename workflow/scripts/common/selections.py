"""Select the row of a result table that a sentence reports."""

from math import nan

import pandas as pd


def select_largest(rows: pd.DataFrame, **values: object) -> pd.Series:
    """Return the row of the largest size among those with `values`, or all NaN if there is none."""
    matches = rows[(rows[list(values)] == pd.Series(values, dtype=object)).all(axis=1)]
    if matches.empty:
        return pd.Series(nan, rows.columns)
    return matches.sort_values("symbols" if "symbols" in rows else "largest").iloc[-1]
