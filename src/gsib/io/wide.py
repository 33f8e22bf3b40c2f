"""Tables with a row for each value of X and a column for each value of Y."""

import re
from collections.abc import Sequence
from itertools import compress, takewhile

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from gsib.distributions.checks import FloatArray
from gsib.io.columns import Cells, is_number, parse_counts, parse_number
from gsib.io.layout import TableLayout
from gsib.io.pairs import COUNT_PATTERN
from gsib.io.selection import format_column, join_levels, match_names, select_columns
from gsib.io.table import BoolArray, NamedCounts, PositionalNames, ReadOptions, check_size
from gsib.io.totals import TOTAL_PATTERN, check_dropped_names, drop_totals
from gsib.messages import format_names, format_option

ANNOTATION_PATTERN = re.compile(  # ID alone is also Idaho
    r".*[ _.](id|ID|Id)|id|.*[a-z](ID|Id)|num[A-Z]\w+|__\w+|N_[a-z]\w+|(?i:(.*[ _.])?(length|year)"
    r"|chr|start|end|position|entrez\w*|label|index|timestamp|mean|average|median|percent|%)"
)
EDGE_NAME_COUNT = 8  # annotations lie at a table's edges; further in, `length` and `year` are words
MAX_INDEX_LEVELS = 3  # of a cross-table's row names, without `row_names`
MIN_DISTINCT_FRACTION = 0.8  # of the values in a column of row names
SAMPLE_ROW_COUNT = 20
MAX_ANSWER_CODE = 7
MIN_ANSWER_COUNT = 50


def read_wide(layout: TableLayout, options: ReadOptions) -> NamedCounts:
    """Read the table of counts in `layout`, without its totals."""
    level_count, header_count = _count_header_rows(layout, options)
    header = join_levels(zip(*layout.head[:level_count], strict=True)) or [""] * len(layout.head[0])
    titles = np.array([name or str(index + 1) for index, name in enumerate(header)], object)
    is_dropped = match_names(list(titles), options.drop)
    keep_mask = match_names(list(titles), options.keep)
    sample = layout.get_sample(header_count)
    is_text = _find_text_columns(sample[:SAMPLE_ROW_COUNT] or [[""] * len(header)], options)
    filled_columns = layout.find_filled_columns()
    index_columns = select_columns(options.row_names, header)
    if (
        index_columns
        and header[index_columns[0]]
        and not (header[filled_columns[0]] or is_text[filled_columns[0]])
    ):
        is_dropped[filled_columns[0]] = True  # the row numbers that pandas and R write
    candidates = [index for index in filled_columns if not is_dropped[index]]
    index_columns = index_columns or _infer_index(header, sample, candidates, is_text, options)
    selected_indices = sorted(select_columns(options.columns or [":"], header))
    columns = [
        index for index in selected_indices if index not in index_columns and not is_dropped[index]
    ]
    annotations = [] if options.columns else _find_annotations(list(titles[columns]), options)
    non_count_columns = [
        i for i in columns if (is_text[i] or header[i] in annotations) and not keep_mask[i]
    ]
    if not (columns := sorted(set(columns) - set(non_count_columns))):
        raise create_layout_error(header)

    arrays, lines, body_notes = layout.load_body(index_columns + columns, header_count)
    arrays = [a if a.type == pa.string() else a.cast(pa.string()).fill_null("") for a in arrays]
    labels = join_levels(zip(*(a.to_pylist() for a in arrays[: len(index_columns)]), strict=True))
    column_labels = [format_column(index, header[index]) for index in columns]
    cells = Cells.from_arrays(arrays[len(index_columns) :], lines, column_labels, layout.separator)
    has_value = ~cells.is_empty[cells.codes]
    row_mask = has_value.any(axis=0)
    if not row_mask.any():
        raise ValueError(f"the table is empty: {format_names(titles[columns])} hold no counts")
    column_mask = has_value.any(axis=1) | (np.array(header)[columns] != "")
    values = parse_counts(cells.select_rows(row_mask), options)[column_mask].T
    columns = list(compress(columns, column_mask))
    check_size(values.shape)
    row_names = list(compress(labels, row_mask)) if labels else PositionalNames(len(values))
    column_names = [header[index] for index in columns]
    if options.drop:
        check_dropped_names(options, [*titles, *(labels or row_names), *cells.format_values()])
    first, last = (format_column(index, header[index]) for index in (columns[0], columns[-1]))
    notes = [*layout.notes, *body_notes, f"A wide table: counts are {first} to {last}."]
    for description, count in {
        f"Left out the columns {format_names(titles[is_dropped])}": is_dropped.sum(),
        "Dropped rows with a name and no counts": sum(map(bool, compress(labels, ~row_mask))),
        "Took empty cells as zero": np.isnan(values).sum(),
        "Kept apart rows that repeat an earlier name": len(row_names) - len(set(row_names)),
    }.items():
        if count:
            notes.append(f"{description}: {count:,}.")
    values[np.isnan(values)] = 0
    if not options.columns:
        _check_counts(values, titles[columns], keep_mask[columns], options)
        non_count_columns += [
            i for i in compress(columns, _find_off_scale(values)) if not keep_mask[i]
        ]
    column_axis = column_names if level_count else PositionalNames(len(columns))
    table = NamedCounts(sp.csr_array(values), row_names, column_axis, notes)
    return drop_totals(
        table, options, [*titles[non_count_columns], *_find_annotations(row_names, options)]
    )


def create_layout_error(first_row: Sequence[str]) -> ValueError:
    """Return the error for a table that may hold observations or counts."""
    return ValueError(
        f"the layout is ambiguous: for an observation in each row, pass {format_option('x')} and "
        f"{format_option('y')}; for counts, {format_option('row_names')}, or "
        f"{format_option('names')} with both, rows, columns or none. The first row is "
        f"{format_names(first_row)}"
    )


def _count_header_rows(layout: TableLayout, options: ReadOptions) -> tuple[int, int]:
    """Return the number of rows that name the columns, and the number above the counts."""
    if not layout.first_line:
        return 1, 1
    if options.header is not None or options.names in ("rows", "none"):
        return options.header or 0, options.header or 0
    corner, *names = (layout.head[0][index] for index in layout.find_filled_columns())
    if corner and not options.names and not _are_names(names):
        raise create_layout_error(layout.head[0])
    repeat_count = len(names) - len(set(names) - {""})
    # Under several levels of names, pandas gives a line to the name of the rows.
    for index, row in enumerate(layout.head[2:5], 2):
        if repeat_count and row[0] and not any(row[2:]):
            return index, index + 1
    has_years_below = any(_are_years(row[1:]) for row in layout.head[1:2])
    if "" in names or repeat_count >= max(2, len(names) / 3) or has_years_below:
        hint = f"see {format_option('header')} and {format_option('skip')}"
        raise ValueError(f"line {layout.first_line} is an incomplete header; {hint}")
    return 1, 1


def _find_text_columns(rows: list[list[str]], options: ReadOptions) -> BoolArray:
    """Return for each column whether most of its filled cells are no numbers."""
    texts = list({*row for row in rows})
    is_blank = match_names(texts, ["", *options.drop])
    text_scores = dict(
        zip(texts, np.where(list(map(is_number, texts)), -1, 1) * ~is_blank, strict=True)
    )
    return np.sum([np.fromiter(map(text_scores.get, row), int) for row in rows], axis=0) > 0


def _infer_index(
    header: list[str],
    rows: list[list[str]],
    columns: list[int],
    is_text: BoolArray,
    options: ReadOptions,
) -> list[int]:
    """Return the columns of row names, if the table cannot be a list of observations."""
    if options.names or not rows or not columns:
        return columns[:1] if options.names in ("both", "rows") else []
    text_columns = [index for index in columns if is_text[index]]
    if text_columns == columns[-1:] and not _are_names([row[columns[0]] for row in rows]):
        columns = columns[::-1]  # the names come last
    names = [header[index] for index in columns]
    first_column = [row[columns[0]] for row in rows]
    if all(map(is_number, names)) and _are_names(names) and not _are_names(first_column):
        return []
    has_repeats = len(set(first_column)) < MIN_DISTINCT_FRACTION * len(rows)
    index = list(takewhile(is_text.item, columns)) if has_repeats else columns[:1]
    # A list of records may also start with text, but in more columns, or with repeats.
    is_named = 0 < len(index) <= MAX_INDEX_LEVELS and (
        len(set(join_levels([row[column] for column in index] for row in rows)))
        >= len(rows) * (1 if len(index) > 1 else MIN_DISTINCT_FRACTION)
    )
    is_named &= bool(is_text[columns[0]]) if text_columns else _are_names(first_column)
    # A list of pairs has few columns, unless one is named as their count.
    has_count = any(COUNT_PATTERN.fullmatch(n) and not TOTAL_PATTERN.fullmatch(n) for n in names)
    min_width = 4 if len(rows) > 9 and not text_columns else 3
    if (text_columns == columns[:1] or _are_years(first_column)) and not has_count:
        min_width = 2
    if not is_named or len(columns) - len(index) < min_width:
        raise create_layout_error(header)
    return index


def _find_annotations(names: Sequence[str], options: ReadOptions) -> list[str]:
    edges = [*names[:EDGE_NAME_COUNT], *names[EDGE_NAME_COUNT:][-EDGE_NAME_COUNT:]]
    matches = list(filter(ANNOTATION_PATTERN.fullmatch, edges))
    return list(compress(matches, ~match_names(matches, [*options.drop, *options.keep])))


def _check_counts(
    values: FloatArray, titles: np.ndarray, keep_mask: BoolArray, options: ReadOptions
) -> None:
    """Raise if `values` resemble answer codes, or measurements beside counts."""
    is_coded = (
        values.size >= MIN_ANSWER_COUNT and values.min() >= 1 and values.max() <= MAX_ANSWER_CODE
    )
    if is_coded and len(values) > values.shape[1] and not (options.names or options.row_names):
        raise create_layout_error(list(titles))
    fractional_rates = (values != np.rint(values)).mean(axis=0)
    is_measured = (fractional_rates > 0.5) & ~keep_mask
    if len(values) > 3 and is_measured.any() and (values[:, fractional_rates == 0] > 1).any():
        raise ValueError(
            f"{format_names(titles[is_measured])} hold fractions beside columns of integers; "
            f"select the counts with {format_option('columns')}, or features with "
            f"{format_option('x')} and {format_option('y')}"
        )


def _find_off_scale(values: FloatArray) -> BoolArray:
    """Return the columns of years, or of numbers that dwarf all others, as identifiers do."""
    minima, maxima, sums = values.min(axis=0), values.max(axis=0), values.sum(axis=0)
    is_off_scale = ((minima >= 1900) & (maxima <= 2100)) | (
        (minima >= 1000) & (sums > 0.95 * sums.sum())
    )
    return is_off_scale & (min(values.shape) > 3 and is_off_scale.sum() < 3)


def _are_names(texts: list[str]) -> bool:
    """Return whether `texts` are text, or numbers that run like years or an index."""
    if not all(map(is_number, texts)) or _are_years(texts) or texts in (["0", "1"], ["1", "2"]):
        return True
    steps = np.diff(list(map(parse_number, texts)))  # counts are often sorted from the largest
    return len(steps) > 1 and steps.min() > 0 and (len(steps) > 4 or np.ptp(steps) == 0)


def _are_years(texts: list[str]) -> bool:
    is_year = re.compile(r"(18|19|20)\d\d").fullmatch
    is_distinct = len(set(texts)) == len(texts) > 1
    return is_distinct and all(map(is_year, texts)) and sorted(texts) in (texts, texts[::-1])
