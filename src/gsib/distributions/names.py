"""Symbol names, by which an encoder is aligned with a table's rows or columns."""

from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd

from gsib.distributions.checks import IntArray, convert_to_pandas

UNKNOWN_INDEX = -1


class AxisNames(NamedTuple):
    """A pandas index or a sequence for each side of a table, or None if it has no names."""

    rows: Any = None
    columns: Any = None


class NamedArray(np.ndarray):
    """A fitted encoder with the symbol of each row. Derived arrays are plain ndarrays."""

    symbols: Any = None

    def copy(self, order: Any = "C") -> Any:
        return attach_symbols(np.array(self, order=order), self.symbols)

    def __copy__(self) -> Any:
        return self.copy()

    def __deepcopy__(self, memo: Any) -> Any:
        return self.copy()

    def __reduce_ex__(self, protocol: Any) -> Any:
        return attach_symbols, (np.asarray(self), self.symbols)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def attach_symbols(values: Any, symbols: Any) -> Any:
    """Return `values` with a name for each row, or as a plain array if `symbols` is None."""
    if symbols is None:
        return np.asarray(values)
    view = np.asarray(values).view(NamedArray)
    view.symbols = symbols
    return view


def get_axis_names(table: Any) -> AxisNames:
    """Return the row and column names of a DataFrame or of the result of `read_table`."""
    table = convert_to_pandas(table)
    if hasattr(table, "reindex"):
        return AxisNames(table.index, getattr(table, "columns", None))
    return AxisNames(getattr(table, "row_names", None), getattr(table, "column_names", None))


def get_symbols(encoder: Any) -> Any:
    """Return the row names of a fitted or a pandas encoder, or None."""
    return encoder.symbols if isinstance(encoder, NamedArray) else get_axis_names(encoder).rows


def find_indices(symbols: Any, reference: Any) -> IntArray | None:
    """Return the index of each of `symbols` in `reference`, or `UNKNOWN_INDEX`.

    Returns None if alignment is positional: the names are equal, or one side has none.
    """
    if symbols is None or reference is None or symbols is reference:
        return None
    symbols, reference = (
        names if isinstance(names, pd.Index) else pd.Index(list(names))
        for names in (symbols, reference)
    )
    if symbols.equals(reference) or (_is_default_index(symbols) and _is_default_index(reference)):
        return None
    for index, other_index in ((symbols, reference), (reference, symbols)):
        if _is_default_index(index) and other_index.dtype.kind not in "iuf":
            return None
    if not reference.is_unique:
        raise ValueError(
            f"symbol name {reference[reference.duplicated()][0]!r} is used twice, so reordered "
            "symbols cannot be aligned. Make the names unique."
        )
    return reference.get_indexer(symbols)


def align_encoder(encoder: Any, symbols: Any, name: str) -> Any:
    """Reorder `encoder` to the order of `symbols`, if both have names."""
    encoder_symbols = get_symbols(encoder)
    indices = find_indices(symbols, encoder_symbols)
    if indices is None:
        return encoder
    missing_indices = np.flatnonzero(indices == UNKNOWN_INDEX)
    if not missing_indices.size:
        return np.asarray(encoder)[indices]
    if not isinstance(encoder, NamedArray) and list(encoder_symbols) == list(
        range(len(encoder_symbols))
    ):
        return encoder  # a Series with the default index is aligned by position
    raise ValueError(f"{name} has no entry for the symbol {symbols[int(missing_indices[0])]!r}")


def _is_default_index(index: Any) -> bool:
    """Return whether `index` is pandas' default RangeIndex."""
    return getattr(index, "step", 0) == 1 and index.start == 0 and index.name is None
