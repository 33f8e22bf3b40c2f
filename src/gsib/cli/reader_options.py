"""The flags that select and read input data, and their spelling in library messages."""

import argparse
import shlex
from functools import partial
from typing import Any

FILE_HELP = "CSV, TSV or text (also compressed), xlsx, ods, Parquet, mtx, npy, npz, mat or h5ad"
# The keywords whose flag is not the keyword itself with hyphens.
FLAG_NAMES = {"n_clusters": "clusters"}


def format_flag(name: str, value: Any) -> str:
    """Format the keyword `name` and its `value` as arguments that can be pasted into a shell."""
    flag = FLAG_NAMES.get(name, name).replace("_", "-")
    if value is None or value is True:
        return f"--{flag}"
    if value is False:
        return f"--no-{flag}"
    values = map(str, value if isinstance(value, list | tuple) else [value])
    return shlex.join(
        [f"--{flag}", *(text if text.isprintable() else repr(text) for text in values)]
    )


def add_column_options(parser: argparse.ArgumentParser) -> None:
    """Add the flags that select X, Y, the groups and the counts."""
    title = "pairs or features (columns by name, position, range FIRST:LAST or pattern 'n*')"
    add_flag = parser.add_argument_group(title).add_argument
    add_list = partial(add_flag, nargs="+", action="extend")
    add_list("--x", metavar="COL", help="the columns or arrays that hold X")
    add_list("--y", metavar="COL", help="the columns or arrays that hold Y")
    add_flag("--y-file", metavar="FILE", help="a second file that holds Y for the same rows")
    add_flag("--group", metavar="COL", help="the animal, recording or document, to hold out whole")
    add_flag("--count", metavar="COL", help="the column that holds each pair's count")
    add_flag("--no-count", dest="count", action="store_false", default=None, help="a row is a pair")


def add_format_options(parser: argparse.ArgumentParser) -> None:
    """Add the flags that describe a file's layout and number format."""
    add_flag = parser.add_argument_group("reading").add_argument
    add_list = partial(add_flag, nargs="+", action="extend")
    add_flag("--header", metavar="N", type=int, help="the number of header rows; 0 for none")
    add_flag("--skip", metavar="N", type=int, help="lines to omit above the table")
    add_flag("--skip-footer", metavar="N", type=int, help="lines to omit under the table")
    add_list("--row-names", metavar="COL", help="the columns that name the rows")
    add_list("--columns", metavar="FIRST:LAST", help="the columns that hold a wide table's counts")
    add_flag("--names", help="sides of a wide table that have names: both, rows, columns or none")
    add_list("--drop", metavar="NAME", help="rows, columns or values to omit")
    add_list("--keep", metavar="NAME", help="rows, columns or values to read as categories")
    add_flag("--decimal", metavar="MARK", help="the decimal mark: . or ,")
    add_flag("--sheet", metavar="NAME", help="the sheet of a workbook, or the array of counts")
    add_flag("--encoding", metavar="NAME", help="the text encoding, such as cp1250 or shift_jis")
