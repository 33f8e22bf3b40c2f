"""The complete rows of a list as pairs of symbols or as features."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from gsib.distributions.checks import IntArray
from gsib.io.columns import Column, ColumnType, find_decimal_marks, parse_column, parse_counts
from gsib.io.pairs import check_count_column, check_first_and_last_rows, count_pairs
from gsib.io.records import Records
from gsib.io.selection import select_columns
from gsib.io.table import BoolArray, FeatureTable, NamedCounts, ReadOptions
from gsib.io.totals import check_dropped_names, find_summary_rows
from gsib.messages import format_names, format_option

MAX_JOINED_COLUMNS = 3  # text columns that form one symbol; combinations of more seldom recur
DECIMAL_SAMPLE_SIZE = 20  # distinct values of each column
MAX_CATEGORY_COUNT = 32  # a side that is one column of so few numbers holds categories


def read_observations(
    records: Records, options: ReadOptions, numeric: Sequence[str], allow_features: bool
) -> NamedCounts | FeatureTable:
    """Return features if a column is continuous or a side is a vector, and otherwise pairs."""
    lines = records.lines
    all_cells = [*columns.values() for columns in records.columns.values()]
    is_empty = np.array([cells.is_empty[cells.codes[0]] for cells in all_cells])
    if is_empty.all(axis=1).any():
        raise ValueError(f"{all_cells[is_empty.all(axis=1).argmax()].labels[0]} is empty")
    is_complete = ~is_empty.any(axis=0)
    is_filled = ~is_empty.all(axis=0)
    if not is_complete.any():
        raise ValueError(f"no row is complete: all {len(lines):,} have a missing value")
    names = [*records.columns["x"], *records.columns["y"]]
    numeric_names = [names[index] for index in select_columns(numeric, names)]
    x, y, groups = _parse_columns(records, is_complete, options, numeric_names)
    continuous_columns = [column for column in x + y if column.is_continuous]
    is_features = bool(continuous_columns or numeric) or any(map(_is_vector, (x, y)))
    is_features &= allow_features and not options.count
    if not is_features and (continuous_columns or numeric):
        name = [*numeric_names, *(column.name for column in continuous_columns)][0]
        raise ValueError(
            f"column {name!r} holds continuous measurements, which gsib analyzes as features, "
            f"without a count column; pass {format_option('keep', [name])} if they are categories"
        )
    arrays = [
        column.to_array(
            is_features and (column.name in numeric_names or _is_quantity(column, side))
        )
        for side in (x, y)
        for column in side
    ]
    arrays += [column.to_array() for column in groups]
    for cells in records.columns["count"].values():
        arrays.append(parse_counts(cells.select_rows(is_complete), options)[0])
    frame = pd.DataFrame(dict(enumerate(arrays)), lines[is_complete], copy=False)
    if not is_features:
        if options.drop:
            check_dropped_names(options, [*cells.format_values() for cells in all_cells])
        check_first_and_last_rows(frame.iloc[:, :2].dropna(), lines[is_filled], records, options)
    frame, notes = _drop_rows(frame, records, lines[is_filled & ~is_complete], options, is_features)
    x_frame = frame.iloc[:, : len(x)].set_axis(names[: len(x)], axis=1)
    y_frame = frame.iloc[:, len(x) : len(names)].set_axis(names[len(x) :], axis=1)
    group = pd.factorize(frame[len(names)], sort=True)[0] if groups else None
    if is_features:
        return FeatureTable(x_frame, y_frame, group, notes + _describe_features(x_frame, y_frame))
    counts = frame.iloc[:, -1].to_numpy() if options.count else None
    table = count_pairs(x_frame, y_frame, counts, group, options)
    if options.count is None and options.y_file is None:
        check_count_column(table.counts, records)
    return replace(table, notes=notes + table.notes)


def _parse_columns(
    records: Records, row_mask: BoolArray, options: ReadOptions, numeric_names: list[str]
) -> list[list[Column]]:
    """Parse X, Y and the groups. The file's decimal mark applies where a column shows none."""
    samples = [
        *cells.values[:DECIMAL_SAMPLE_SIZE]
        for role in "xy"
        for cells in records.columns[role].values()
    ]
    decimal_marks = find_decimal_marks(text for text in samples if isinstance(text, str))
    if len(decimal_marks) == 1:
        options = replace(options, decimal=options.decimal or decimal_marks[0])
    types: dict[str, ColumnType] = dict.fromkeys(numeric_names, "number")
    types |= dict.fromkeys(records.columns["group"], "category")
    return [
        [
            parse_column(name, cells.select_rows(row_mask), options, types.get(name))
            for name, cells in records.columns[role].items()
        ]
        for role in ("x", "y", "group")
    ]


def _is_vector(side: list[Column]) -> bool:
    """Return whether the side has numbers among several columns, or many text columns."""
    inferred_columns = [column for column in side if not column.is_declared]
    has_numbers = any(column.numbers is not None for column in inferred_columns)
    return len(side) > 1 and (has_numbers or len(inferred_columns) > MAX_JOINED_COLUMNS)


def _is_quantity(column: Column, side: list[Column]) -> bool:
    """Return whether a feature is read as numbers. Text that seldom repeats is an error."""
    value_count = int(np.count_nonzero(~column.is_missing))
    if column.numbers is not None:
        return len(side) > 1 or column.is_continuous or value_count > MAX_CATEGORY_COUNT
    if not column.is_declared and value_count > max(
        MAX_CATEGORY_COUNT, len(column.cells.lines) / 2
    ):
        hint = f"pass {format_option('keep', [column.name])} if these are categories"
        column.cells.reject_values(~column.is_missing, f"is no number or ISO date; {hint}")
    return False


def _drop_rows(
    frame: pd.DataFrame,
    records: Records,
    incomplete_lines: IntArray,
    options: ReadOptions,
    is_features: bool,
) -> tuple[pd.DataFrame, list[str]]:
    """Drop summary rows and rows with a missing value, and return all the notes so far."""
    notes = list(records.notes)
    # Among the symbols of a list of pairs, "all" and "mean" are words.
    has_labels = (
        is_features or records.label_name not in records.columns["x"] | records.columns["y"]
    )
    if has_labels and (
        summary_lines := find_summary_rows(frame, records.row_labels, records.lines, options)
    ):
        notes.append(f"Left out totals or summaries, from line {min(summary_lines)}.")
        frame = frame.drop(summary_lines, errors="ignore")
    is_missing = frame.isna().any(axis=1).to_numpy()
    if is_missing.all():
        raise ValueError(
            f"no row remains: all have a missing value or a name in {format_option('drop')}"
        )
    if (dropped_lines := np.union1d(incomplete_lines, frame.index[is_missing])).size:
        notes.append(
            f"Dropped rows that lack a value: {dropped_lines.size:,}, from line {dropped_lines[0]}."
        )
    if options.drop:
        notes.append(f"Took {format_names(options.drop)} as missing values, as asked.")
    return frame[~is_missing], notes


def _describe_features(x: pd.DataFrame, y: pd.DataFrame) -> list[str]:
    notes = []
    for name, side in (("X", x), ("Y", y)):
        kinds = {"numbers": side.select_dtypes(float), "categories": side.select_dtypes("category")}
        parts = [f"the {kind} in {format_names(part)}" for kind, part in kinds.items() if part.size]
        notes.append(f"The features of {name} are {', and '.join(parts)}.")
    numbers = pd.concat([x, y], axis=1).select_dtypes(float)
    is_integer = (numbers % 1 == 0).all() & (numbers.max() - numbers.min() > 1)
    if is_integer.any():
        notes.append(
            f"Took the whole numbers in {format_names(numbers.columns[is_integer])} as quantities. "
            f"If they are codes, list their columns in {format_option('keep')}."
        )
    return notes
