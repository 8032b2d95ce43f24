"""A table out of a CSV or xlsx file, wherever its header is."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from scenarios_app.spec.base import BadInput, Problem
from scenarios_app.spec.cells import text_of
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


class Reading(NamedTuple):
    """One sheet of a workbook, or a CSV file as one separator would split it."""

    top: Grid
    rows: Callable[[], Iterable[Sequence[Any]]]
    decimal_mark: str | None


class Sheet(NamedTuple):
    """`rows` are numbered as the user's spreadsheet program numbers them.

    `left_out` are the rows that look like units or a total, and `slipped` says what is wrong with each row that has
    a cell under no heading. `other_headings` has those of a workbook's other sheets.
    """

    headings: list[str]
    rows: list[tuple[int, list[Any]]]
    decimal_mark: str | None
    notes: list[str]
    left_out: list[tuple[int, list[Any]]]
    slipped: dict[int, str]
    other_headings: list[list[str]]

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
        return self._replace(headings=[self.headings[index] for index in kept], rows=rows, notes=notes)


def key_of(heading: Any) -> str:
    """Letter case, spaces and punctuation do not tell headings apart."""
    return re.sub(r"[\W_]+", "_", text_of(heading).casefold()).strip("_")


def read_sheet(data: bytes, source: str, is_known: Callable[[str], bool] | None = None) -> Sheet:
    """The header is the first row with the most known headings, or, when none are given, the first full row."""
    try:
        sheet = read_uneven_sheet(data, is_known)
    except BadInput as error:
        raise BadInput(error.problems, source) from None
    if sheet.slipped:
        raise BadInput(next(iter(sheet.slipped.values())), source)
    return sheet


def read_uneven_sheet(data: bytes, is_known: Callable[[str], bool] | None) -> Sheet:
    """For a reader that can use the rest of a sheet in which some rows have slipped."""
    if len(data) > DOCUMENT_LIMIT:
        raise BadInput(f"The file is over the limit of {DOCUMENT_LIMIT // MEGABYTE} MB. Split it.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInput("This is an old or password-protected Excel file. Save it as xlsx or CSV.")

    is_workbook, candidates = data.startswith(b"PK"), list[tuple[int, int, Reading]]()
    for reading in _workbook(data) if is_workbook else _separated(data):
        top = reading.top
        scores = (
            [sum(map(is_known, set(map(key_of, cells)))) for cells in top] if is_known else _likeness_to_a_header(top)
        )
        if any(scores):
            candidates.append((max(scores), scores.index(max(scores)), reading))
    if not candidates:
        raise BadInput("No row of column headings was found. Put the columns' names above the data.")
    (_, header, reading), *others = sorted(candidates, key=lambda candidate: -candidate[0])
    other_headings = [
        list(map(text_of, other.top[row])) for _, row, other in others if is_workbook and other.top[row + 1 :]
    ]
    return _sheet(_grid(reading.rows()), header, reading.decimal_mark, other_headings)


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


def _sheet(grid: Grid, header: int, mark: str | None, other_headings: list[list[str]]) -> Sheet:
    headings = [text_of(cell) for cell in grid[header]]
    keys = [key_of(heading) for heading in headings]
    if twice := next(
        (heading for heading, key in zip(headings, keys, strict=True) if key and keys.count(key) > 1), None
    ):
        raise BadInput(f'Row {header + 1}: the heading "{twice}" stands twice. Rename or remove one.')
    used = [index for index, key in enumerate(keys) if key]
    headed = set(used)
    rows: list[Any] = []
    slipped = {}
    for number, cells in enumerate(grid[header + 1 :], header + 2):
        filled = [index for index, cell in enumerate(cells) if text_of(cell)] if cells else []
        if (
            not filled
            or (filled == [0] and text_of(cells[0]) == "```")
            or (len(cells) >= len(keys) and all(key_of(cell) == key for cell, key in zip(cells, keys, strict=False)))
        ):
            continue
        # A first column with no heading is a row counter; anywhere else, the row has slipped out of line.
        if stray := [i for i in filled if i not in headed and not (i == 0 and text_of(cells[0]).isdecimal())]:
            value = text_of(cells[stray[0]])[:60]
            slipped[number] = f'Row {number}: "{value}" is under no heading. Quote text that holds a separator.'
        if (len(rows) + 1) * len(used) > MAX_CELLS:  # short rows are filled out
            raise BadInput(TOO_MANY_CELLS)
        rows.append((number, [cells[index] if index < len(cells) else None for index in used]))
    notes, left_out = [], []
    if rows and all(re.fullmatch(r"\W*|[(\[].*[)\]]", text_of(cell)) for cell in rows[0][1]):
        left_out.append(rows.pop(0))
        notes.append(f"Row {left_out[-1][0]} looks like units under the headings, and was left out.")
    if rows and key_of(next(filter(text_of, rows[-1][1]), "")) in ("total", "totals", "grand_total", "sum"):
        left_out.append(rows.pop())
        notes.append(f"Row {left_out[-1][0]} looks like a total, and was left out.")
    if any(set(keys) - {""} <= set(map(key_of, other)) for other in other_headings):
        notes.append("A later sheet has the same headings, and was left out.")
    return Sheet([headings[index] for index in used], rows, mark, notes, left_out, slipped, other_headings)


def _grid(rows: Iterable[Sequence[Any]]) -> Grid:
    """All the rows, within the limits. Empty ones are kept for the numbering, but do not count."""
    grid: Grid = []
    filled = cells = characters = 0
    for row in rows:
        if len(grid) == LAST_ROW:
            raise BadInput(f"The file goes on past row {LAST_ROW:,}. Remove the empty rows, or split it.")
        if row.count(None) == len(row):
            grid.append(())
            continue
        if any(cell not in BLANK for cell in row[MAX_COLUMNS:]):
            raise BadInput(f"The file has more than {MAX_COLUMNS} columns. Remove those that are not needed.")
        grid.append(kept := _trimmed(row))
        filled, cells = filled + bool(kept), cells + len(kept)
        # A workbook stores a text once, however many cells show it.
        characters += sum(len(cell) for cell in kept if isinstance(cell, str))
        if filled > MAX_SHEET_ROWS:
            raise BadInput("The file has more than 50,000 rows. Split it.")
        if cells > MAX_CELLS:
            raise BadInput(TOO_MANY_CELLS)
        if characters > DOCUMENT_LIMIT:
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


def _separated(data: bytes) -> Iterator[Reading]:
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
            yield Reading(top, partial(rows, separator, strict=True), "." if separator == "," else None)


def _workbook(data: bytes) -> Iterator[Reading]:
    from scenarios_app.spec.workbooks import sheets_in  # openpyxl is slow to load

    for rows in sheets_in(data, MAX_COLUMNS + 1):
        yield Reading(_top(map(_trimmed, rows())), rows, None)
