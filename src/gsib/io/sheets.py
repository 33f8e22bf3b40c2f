"""A sheet of a workbook as comma-separated text, with a line for each of its rows."""

import csv
import io
import re
import zipfile
from pathlib import Path
from typing import Any

import python_calamine as calamine

from gsib.io.table import ReadOptions, check_size
from gsib.messages import format_names, format_option

# Calamine reads a formula with no stored value, and an error in ods, as an empty cell.
XML_REPLACEMENTS = {
    rb'<((?:\w+:)?)c (r="\w+")(?![^>]*"str")[^>]*><\1f\b[^>]*(/>|>[^<]*</\1f>)'
    rb"(<\1v ?/>|<\1v></\1v>)?</\1c>": rb'<\1c \2 t="str"><\1v>#UNCALCULATED FORMULA!</\1v></\1c>',
    rb'office:string-value="" (?=calcext:value-type="error")': b"",
}
MAX_EMPTY_CELLS = 10**7  # calamine allocates every cell up to the most distant value


def read_sheet(path: Path, options: ReadOptions) -> tuple[bytes, str]:
    """Return the text and the name of `options.sheet`, or of the one visible sheet with a table."""
    has_merges = bool(options.x) and path.suffix.lower() != ".ods"  # calamine lists none for ods
    try:
        book = calamine.CalamineWorkbook.from_filelike(_rewrite_workbook(path))
        if options.sheet is None:
            visible_state = calamine.SheetVisibleEnum.Visible
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible_state]
        else:
            names = [n for n in book.sheet_names if n.casefold() == options.sheet.casefold()]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=has_merges) for name in names]
    except calamine.WorksheetNotFound as error:
        raise ValueError(
            f"a sheet ({error}) exceeds the limit of {MAX_EMPTY_CELLS:,} empty cells; delete its "
            f"distant cells, or select another with {format_option('sheet')}"
        ) from None
    except calamine.CalamineError as error:
        raise ValueError(f"the workbook cannot be opened ({error})") from None
    sheets = [sheet for sheet in sheets if min(sheet.height, sheet.width) > 1] or sheets[:1]
    if len(sheets) != 1:
        raise ValueError(
            f"{format_option('sheet')} must be one of {format_names(book.sheet_names)}, "
            f"got {options.sheet!r}"
        )
    rows: list[list[Any]] = sheets[0].to_python(skip_empty_area=False, preserve_errors=True)
    for (first_row, column), (last_row, _) in sheets[0].merged_cell_ranges if has_merges else []:
        for row in rows[first_row + 1 : last_row + 1]:
            row[column : column + 1] = rows[first_row][column : column + 1]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_format_cell, row) for row in rows)
    return text.getvalue().encode(), sheets[0].name


def _rewrite_workbook(path: Path) -> io.BytesIO:
    """Copy the workbook with `XML_REPLACEMENTS`, omitting sheets that are too large to load."""
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
        check_size(byte_count=sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            xml = archive.read(name)
            for pattern, replacement in XML_REPLACEMENTS.items():
                xml = re.sub(pattern, replacement, xml)
            cells = re.findall(rb'[<:]c r="([A-Z]+)(\d+)"[^>/]*><[^/]', xml) or [(b"A", b"1")]
            width = max(map(_parse_column_letters, {letters for letters, _ in cells}))
            if int(cells[-1][1]) * width - len(cells) <= MAX_EMPTY_CELLS:
                target.writestr(name, xml)
    return io.BytesIO(copy.getvalue())


def _parse_column_letters(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))


def _format_cell(cell: Any) -> str:
    if not isinstance(cell, float):
        return re.sub("[\r\n]+", " ", str(getattr(cell, "value", cell)))
    # A fourth decimal keeps a true 1.234 from being taken for 1234.
    return str(int(cell)) if cell.is_integer() else re.sub(r"(\.\d{3})$", r"\g<1>0", str(cell))
