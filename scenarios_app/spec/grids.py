"""The cells of a CSV or xlsx file, within the limits."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from scenarios_app.spec.base import BadInput
from scenarios_app.spec.files import DOCUMENT_LIMIT, MEGABYTE, as_text

MAX_SHEET_ROWS = 50_100
MAX_COLUMNS = 200
MAX_CELLS = 2_000_000
LAST_ROW = 1_048_576  # Excel's own
HEADER_WITHIN = 30
SEPARATORS = ",;\t|"
BLANK = (None, "")
TOO_MANY_CELLS = f"The table has more than {MAX_CELLS:,} cells. Split it, or remove the columns that are not needed."
Grid = list[Sequence[Any]]


class SheetRows(NamedTuple):
    """One sheet of a workbook, or a CSV file as one separator would split it."""

    top: Grid
    rows: Callable[[], Iterable[Sequence[Any]]]
    decimal_mark: str | None
    tab: str = ""
    is_hidden: bool = False


@dataclass
class Size:
    """What has been read of a file, in all its tabs."""

    rows: int = 0
    cells: int = 0
    characters: int = 0


def grid_of(rows: Iterable[Sequence[Any]], size: Size) -> Grid:
    """All the rows, within the limits. Empty ones are kept for the numbering, but do not count."""
    grid: Grid = []
    for row in rows:
        if len(grid) == LAST_ROW:
            raise BadInput(f"The file goes on past row {LAST_ROW:,}. Remove the empty rows, or split it.")
        if row.count(None) == len(row):
            grid.append(())
            continue
        if any(cell not in BLANK for cell in row[MAX_COLUMNS:]):
            raise BadInput(f"The file has more than {MAX_COLUMNS} columns. Remove those that are not needed.")
        grid.append(kept := _trimmed(row))
        size.rows += bool(kept)
        size.cells += len(kept)
        # A workbook stores a text once, however many cells show it.
        size.characters += sum(len(cell) for cell in kept if isinstance(cell, str))
        if size.rows > MAX_SHEET_ROWS:
            raise BadInput("The file has more than 50,000 rows. Split it.")
        if size.cells > MAX_CELLS:
            raise BadInput(TOO_MANY_CELLS)
        if size.characters > DOCUMENT_LIMIT:
            raise BadInput(f"The cells hold more than {DOCUMENT_LIMIT // MEGABYTE} MB of text. Split the file.")
    return grid


def _trimmed(row: Sequence[Any]) -> Sequence[Any]:
    width = min(len(row), MAX_COLUMNS)
    while width and row[width - 1] in BLANK:
        width -= 1
    return row[:width]


def _top(rows: Iterable[Sequence[Any]]) -> Grid:
    """Where the header may be. The start of a cell is enough to tell."""
    return [
        [cell[:200] if isinstance(cell, str) else cell for cell in row[:MAX_COLUMNS]]
        for row in islice(rows, HEADER_WITHIN)
    ]


def as_separated(data: bytes) -> Iterator[SheetRows]:
    text = as_text(data, "")
    if not text.strip():
        raise BadInput("The file is empty, or is not a table. Give a CSV or xlsx file.")
    if "\0" in text:
        raise BadInput("The file holds a NUL character, so it is not a table. Give xlsx, or CSV saved as UTF-8.")

    def rows(separator: str, *, strict: bool) -> Iterator[list[str]]:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
        try:
            yield from reader
        except csv.Error as error:
            raise BadInput(f"Line {reader.line_num} cannot be read ({error}). Look for a stray quote.") from None

    for separator in SEPARATORS:
        with suppress(BadInput):  # another separator may suit it
            top = _top(rows(separator, strict=False))
            yield SheetRows(top, partial(rows, separator, strict=True), "." if separator == "," else None)


def as_workbook(data: bytes) -> Iterator[SheetRows]:
    from scenarios_app.spec.workbooks import tabs_in  # openpyxl is slow to load

    for tab in tabs_in(data, MAX_COLUMNS + 1):
        if any(top := _top(map(_trimmed, tab.rows()))):
            yield SheetRows(top, tab.rows, None, tab.title, tab.is_hidden)
