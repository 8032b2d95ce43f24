"""A table out of a CSV or xlsx file, wherever its header is."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Collection, Iterator
from difflib import get_close_matches
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import charset_normalizer

from scenarios_app.spec.base import BadInput, Problem
from scenarios_app.spec.cells import text_of
from scenarios_app.spec.files import DOCUMENT_LIMIT, MEGABYTE

MAX_SHEET_ROWS = 50_100
MAX_COLUMNS = 200
UNPACKED_LIMIT = 200 * MEGABYTE
HEADER_WITHIN = 30
SEPARATORS = ",;\t|"
DAMAGED = "The file cannot be read as an xlsx workbook. Save it again, as xlsx or CSV."
Grid = list[list[Any]]


class Sheet(NamedTuple):
    """`rows` are numbered as the user's spreadsheet program numbers them."""

    headings: list[str]
    rows: list[tuple[int, list[Any]]]
    decimal_mark: str | None
    notes: list[str]

    def only(self, known: Collection[str], source: str) -> "Sheet":
        """Other columns are left out with a note, but one that looks like a misspelling is refused."""
        keys = [key_of(heading) for heading in self.headings]
        notes, problems = list(self.notes), []
        for heading, key in zip(self.headings, keys, strict=True):
            if key not in known and (near := get_close_matches(key[:100], set(known) - set(keys), n=1, cutoff=0.7)):
                problems.append(Problem((), f'The column "{heading}" is not known. Did you mean "{near[0]}"?'))
            elif key not in known:
                notes.append(f'The column "{heading}" is not known, and was left out.')
        if problems:
            raise BadInput(problems, source)
        kept = [index for index, key in enumerate(keys) if key in known]
        rows = [(number, [cells[index] for index in kept]) for number, cells in self.rows]
        return Sheet([self.headings[index] for index in kept], rows, self.decimal_mark, notes)


def key_of(heading: Any) -> str:
    """Letter case, spaces and punctuation do not tell headings apart."""
    return re.sub(r"[\W_]+", "_", text_of(heading).casefold()).strip("_")


def read_sheet(data: bytes, source: str, is_known: Callable[[str], bool] | None = None) -> Sheet:
    """The header is the first row with the most known headings, or, when none are given, the first full row."""
    if len(data) > DOCUMENT_LIMIT:
        raise BadInput(f"The file is over the limit of {DOCUMENT_LIMIT // MEGABYTE} MB. Split it.", source)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInput("This is an old or password-protected Excel file. Save it as xlsx or CSV.", source)

    best: tuple[int, int, Callable[[], Grid], str | None] | None = None
    for top, whole, mark in _workbook(data, source) if data.startswith(b"PK") else _separated(data, source):
        scores = (
            [sum(map(is_known, set(map(key_of, cells)))) for cells in top] if is_known else _likeness_to_a_header(top)
        )
        if scores and max(scores) > (best[0] if best else 0):
            best = (max(scores), scores.index(max(scores)), whole, mark)
    if not best:
        raise BadInput("No row of column headings was found. Put the columns' names above the data.", source)
    return _sheet(best[2](), best[1], best[3], source)


def _likeness_to_a_header(top: Grid) -> list[int]:
    """A header is as wide as the data and all words. The more rows fit under it, the likelier the separator."""
    texts = [[text_of(cell) for cell in cells] for cells in top]
    widths = [max((index + 1 for index, text in enumerate(row) if text), default=0) for row in texts]
    widest = max(widths, default=0)
    return [
        widest
        * sum(
            len(later) == len(row) or 0 < width == widest
            for later, width in list(zip(texts, widths, strict=True))[number:]
        )
        if widths[number] == widest
        and all(re.search(r"[^\W\d]", text) for text in row if text)
        and sum(map(bool, row)) * 2 > widest
        else 0
        for number, row in enumerate(texts)
    ]


def _sheet(grid: Grid, header: int, mark: str | None, source: str) -> Sheet:
    if len(grid) > MAX_SHEET_ROWS:
        raise BadInput("The file has more than 50,000 rows. Split it.", source)
    headings = [text_of(cell) for cell in grid[header]]
    keys = [key_of(heading) for heading in headings]
    if twice := next(
        (heading for heading, key in zip(headings, keys, strict=True) if key and keys.count(key) > 1), None
    ):
        raise BadInput(f'Row {header + 1}: the heading "{twice}" stands twice. Rename or remove one.', source)
    used = [index for index, key in enumerate(keys) if key]
    rows = []
    for number, cells in enumerate(grid[header + 1 :], header + 2):
        filled = [index for index, cell in enumerate(cells) if text_of(cell)]
        if (
            not filled
            or (filled == [0] and text_of(cells[0]) == "```")
            or [key_of(cell) for cell in cells[: len(keys)]] == keys
        ):
            continue
        # A first column with no heading is a row counter; anywhere else, the row has slipped out of line.
        if stray := [i for i in filled if i not in used and not (i == 0 and text_of(cells[0]).isdecimal())]:
            value = text_of(cells[stray[0]])[:60]
            raise BadInput(f'Row {number}: "{value}" is under no heading. Quote text that holds a separator.', source)
        rows.append((number, [cells[index] if index < len(cells) else None for index in used]))
    notes = []
    if rows and all(re.fullmatch(r"\W*|[(\[].*[)\]]", text_of(cell)) for cell in rows[0][1]):
        notes.append(f"Row {rows.pop(0)[0]} looks like units under the headings, and was left out.")
    if rows and key_of(next(filter(text_of, rows[-1][1]), "")) in ("total", "totals", "grand_total", "sum"):
        notes.append(f"Row {rows.pop()[0]} looks like a total, and was left out.")
    return Sheet([headings[index] for index in used], rows, mark, notes)


def _separated(data: bytes, source: str) -> Iterator[tuple[Grid, Callable[[], Grid], str | None]]:
    text = str(
        charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best() or ""
    )
    if not text.strip() or "\0" in text:
        raise BadInput("The file is empty, or is not a table. Give a CSV or xlsx file.", source)

    def grid(separator: str, most: int, *, strict: bool) -> Grid:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
        try:
            rows = list(islice(reader, most))
        except csv.Error as error:
            if not strict:
                return []
            raise BadInput(
                f"Line {reader.line_num} cannot be read ({error}). Look for a stray quote.", source
            ) from None
        if any(len(row) > MAX_COLUMNS and any(row[MAX_COLUMNS:]) for row in rows) and strict:
            raise BadInput(f"The file has more than {MAX_COLUMNS} columns.", source)
        return [row[:MAX_COLUMNS] for row in rows]

    for separator in SEPARATORS:
        whole = partial(grid, separator, MAX_SHEET_ROWS + 1, strict=True)
        yield grid(separator, HEADER_WITHIN, strict=False), whole, "." if separator == "," else None


def _workbook(data: bytes, source: str) -> Iterator[tuple[Grid, Callable[[], Grid], str | None]]:
    import openpyxl

    def grid(sheet: Any, most: int) -> Grid:
        try:
            sheet.reset_dimensions()
            return [list(row[:MAX_COLUMNS]) for row in islice(sheet.iter_rows(values_only=True), most)]
        except Exception:  # a damaged workbook raises nearly anything
            raise BadInput(DAMAGED, source) from None

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        book = unpacked <= UNPACKED_LIMIT and openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except Exception:
        raise BadInput(DAMAGED, source) from None
    if not book:
        raise BadInput(f"The workbook unpacks to more than {UNPACKED_LIMIT // MEGABYTE} MB. Split it.", source)
    for sheet in book.worksheets[:20]:
        yield grid(sheet, HEADER_WITHIN), partial(grid, sheet, MAX_SHEET_ROWS + 1), None
