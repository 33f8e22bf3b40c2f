"""The reader's result types, its options and its size limits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import NDArray

from gsib.distributions.checks import IntArray, validate_integer
from gsib.messages import format_option

MAX_SYMBOLS = 10**7  # on each side
MAX_CELLS = 5 * 10**8  # as stored in the file: a sparse format stores only the non-zeros
MAX_BYTES = 2 * 10**9  # after decompression
OPTION_CHOICES = {"names": ("both", "rows", "columns", "none"), "decimal": (".", ",")}

type BoolArray = NDArray[np.bool_]


@dataclass(frozen=True)
class Observations:
    """Pairs in input order: pair i is the cell (`row[i]`, `column[i]`), read from `line[i]`."""

    row: NDArray[np.integer]
    column: NDArray[np.integer]
    count: NDArray[Any] | None = None  # None if each pair counts once; float only if fractional
    group: NDArray[np.integer] | None = None  # from 0, in the order of the groups' names
    line: NDArray[np.integer] | None = None


@dataclass(frozen=True)
class NamedCounts:
    """Counts with X on the rows. For a list of pairs, `observations` adds up to `counts`."""

    counts: sp.csr_array
    row_names: Sequence[str]
    column_names: Sequence[str]
    notes: list[str] = field(default_factory=list)
    source: str = "table"
    observations: Observations | None = None
    variables: tuple[str, str] = ("X", "Y")
    side_columns: Sequence[list[str]] = ()  # of a list: the columns of X, and of Y

    def select_symbols(self, row_mask: BoolArray, column_mask: BoolArray) -> NamedCounts:
        """Return the table, and its observations, restricted to the masked rows and columns."""
        if row_mask.all() and column_mask.all():
            return self
        if pairs := self.observations:
            mask = row_mask[pairs.row] & column_mask[pairs.column]
            pairs = Observations(
                (row_mask.cumsum() - 1)[pairs.row[mask]],
                (column_mask.cumsum() - 1)[pairs.column[mask]],
                None if pairs.count is None else pairs.count[mask],
                None if pairs.group is None else np.unique_inverse(pairs.group[mask])[1],
                None if pairs.line is None else pairs.line[mask],
            )
        return replace(
            self,
            counts=self.counts[row_mask][:, column_mask],
            row_names=list(compress(self.row_names, row_mask)),
            column_names=list(compress(self.column_names, column_mask)),
            observations=pairs,
        )


@dataclass(frozen=True)
class FeatureTable:
    """The complete rows in input order, indexed by line. Each column is float or categorical."""

    x: pd.DataFrame
    y: pd.DataFrame
    group: IntArray | None
    notes: list[str]
    source: str = "table"

    @property
    def variables(self) -> tuple[str, str]:
        """Short names of X and of Y."""
        x_name, y_name = (
            ", ".join(names) if len(names) <= 4 else f"{names[0]}, {names[1]}, …, {names[-1]}"
            for names in (self.x.columns, self.y.columns)
        )
        return x_name, y_name


@dataclass(frozen=True)
class PositionalNames(Sequence[str]):
    """The names "0", "1", ... of an unnamed axis, created on access."""

    size: int

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: Any) -> Any:
        positions = range(self.size)[index]
        return list(map(str, positions)) if isinstance(positions, range) else str(positions)


@dataclass(frozen=True)
class ReadOptions:
    """The reading options of docs/reading.md."""

    x: Sequence[str] = ()
    y: Sequence[str] = ()
    y_file: Any = None
    count: str | Literal[False] | None = None
    group: str | None = None
    row_names: Sequence[str] = ()
    columns: Sequence[str] = ()
    names: str | None = None
    header: int | None = None
    skip: int | None = None
    skip_footer: int | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    decimal: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    @classmethod
    def from_keywords(cls, **keywords: Any) -> ReadOptions:
        """Validate `keywords`, accepting a number as a name and one name as a list."""
        keywords = {name: value for name, value in keywords.items() if value is not None}
        for name, value in keywords.items():
            if name in ("header", "skip", "skip_footer"):
                keywords[name] = validate_integer(value, name, 0)
            elif name in ("x", "y", "row_names", "columns", "drop", "keep"):
                keywords[name] = [str(value)] if np.isscalar(value) else list(map(str, value))
            elif name != "y_file" and value is not False:
                keywords[name] = str(value)
            if name in OPTION_CHOICES and value not in OPTION_CHOICES[name]:
                raise ValueError(f"{format_option(name, value)} is not in {OPTION_CHOICES[name]}")
        options = cls(**keywords)
        sides = f"{format_option('x')} and {format_option('y')}"
        is_list = options.y_file is not None or bool(options.x and options.y)
        for name in ("columns",) if is_list else ("x", "y", "count", "group"):
            if value := keywords.get(name):
                relation = "conflicts with" if is_list else "requires both"
                raise ValueError(f"{format_option(name, value)} {relation} {sides}")
        return options


def check_size(shape: Sequence[int] = (), cell_count: int = 0, byte_count: int = 0) -> None:
    """Raise `ValueError` if `shape`, `cell_count` or `byte_count` exceeds its limit."""
    if max(shape, default=0) > MAX_SYMBOLS:
        raise ValueError(
            f"shape {tuple(shape)} exceeds the limit of {MAX_SYMBOLS:,} symbols a side"
        )
    if cell_count > MAX_CELLS:
        raise ValueError(f"{cell_count:,} cells exceed the limit of {MAX_CELLS:,}")
    if byte_count > MAX_BYTES:
        raise ValueError(f"the uncompressed content exceeds the limit of {MAX_BYTES:,} bytes")
