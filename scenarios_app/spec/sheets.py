"""Tables out of a CSV or xlsx file, wherever their headers are. No tab of a workbook is passed over in silence."""

import re
from collections.abc import Callable, Collection
from difflib import get_close_matches
from typing import Any, NamedTuple

from scenarios_app.spec.base import BadInput, Problem
from scenarios_app.spec.cells import text_of
from scenarios_app.spec.files import DOCUMENT_LIMIT, MEGABYTE
from scenarios_app.spec.grids import (
    MAX_CELLS,
    TOO_MANY_CELLS,
    Grid,
    SheetRows,
    Size,
    as_separated,
    as_workbook,
    grid_of,
)
from scenarios_app.spec.wording import listed


class _Header(NamedTuple):
    """The likeliest row of headings in a reading. With a score of 0 there is none."""

    reading: SheetRows
    row: int
    score: int

    @property
    def headings(self) -> list[str]:
        return list(map(text_of, self.reading.top[self.row]))

    @property
    def keys(self) -> set[str]:
        return set(map(key_of, self.headings)) - {""}


class Sheet(NamedTuple):
    """`rows` are numbered as the user's spreadsheet program numbers them.

    `left_out` are the rows that look like units or a total, and `slipped` says what is wrong with each row that has
    a cell under no heading. `other_headings` has those of a workbook's other tabs. `tab` is given where there
    are several.
    """

    headings: list[str]
    rows: list[tuple[int, list[Any]]]
    decimal_mark: str | None
    notes: list[str]
    left_out: list[tuple[int, list[Any]]]
    slipped: dict[int, str]
    other_headings: list[list[str]]
    tab: str

    def place(self, number: int) -> str:
        return _place(number, self.tab)

    def only(self, known: Collection[str], source: str) -> "Sheet":
        """Other columns are left out with a note, but one that looks like a misspelling is refused."""
        keys = [key_of(heading) for heading in self.headings]
        notes, problems = list(self.notes), []
        where = f" of “{self.tab}”" if self.tab else ""
        for heading, key in zip(self.headings, keys, strict=True):
            if key not in known and (near := get_close_matches(key[:100], set(known) - set(keys), n=1, cutoff=0.7)):
                problems.append(Problem((), f'The column "{heading}"{where} is not known. Did you mean "{near[0]}"?'))
            elif key not in known:
                notes.append(f'The column "{heading}"{where} is not known, and was left out.')
        if problems:
            raise BadInput(problems, source)
        kept = [index for index, key in enumerate(keys) if key in known]
        rows = [(number, [cells[index] for index in kept]) for number, cells in self.rows]
        return self._replace(headings=[self.headings[index] for index in kept], rows=rows, notes=notes)


def key_of(heading: Any) -> str:
    """Letter case, spaces and punctuation do not tell headings apart."""
    return re.sub(r"[\W_]+", "_", text_of(heading).casefold()).strip("_")


def read_sheets(
    data: bytes, source: str, is_known: Callable[[str], bool] | None, belongs: Callable[[set[str], set[str]], bool]
) -> tuple[list[Sheet], list[str]]:
    """The tab that fits best and those that belong with it, in their order, and notes that name the rest.

    `belongs` is given the keys of a tab's headings, and those of the best tab's.
    """
    try:
        best, tabs = _headers(data, is_known)
        size, sheets, notes = Size(), [], []
        for tab in tabs:
            if tab is best or (tab.score and not tab.reading.is_hidden and belongs(tab.keys, best.keys)):
                sheets.append(_even(_sheet(tab, tabs, size)))
            else:
                why = "is hidden" if tab.reading.is_hidden else "has other headings"
                notes.append(f"The tab “{tab.reading.tab}” {why}, and was left out.")
    except BadInput as error:
        raise BadInput(error.problems, source) from None
    if len(sheets) > 1:
        notes.insert(0, f"The tabs {listed([f'“{sheet.tab}”' for sheet in sheets])} were read.")
    return sheets, notes


def read_sheet(data: bytes, source: str, is_known: Callable[[str], bool]) -> Sheet:
    """For a reader that takes one table. A second tab with two known headings or more is refused."""
    sheets, _ = read_sheets(data, source, is_known, lambda keys, _: sum(map(is_known, keys)) > 1)
    if len(filled := [sheet for sheet in sheets if sheet.rows] or sheets[:1]) > 1:
        tabs = listed([f"“{sheet.tab}”" for sheet in filled])
        raise BadInput(f"More than one tab holds rows: {tabs}. Put them in one tab, or each in a file.", source)
    return filled[0]


def read_uneven_sheet(data: bytes, is_known: Callable[[str], bool] | None) -> Sheet:
    """The tab that fits best, for a reader that can use the rest of it when some rows have slipped."""
    return _sheet(*_headers(data, is_known), Size())


def _even(sheet: Sheet) -> Sheet:
    if sheet.slipped:
        raise BadInput(next(iter(sheet.slipped.values())))
    return sheet


def _place(number: int, tab: str) -> str:
    return f"Row {number} of “{tab}”" if tab else f"Row {number}"


def _headers(data: bytes, is_known: Callable[[str], bool] | None) -> tuple[_Header, list[_Header]]:
    """The best header, and that of each tab that is not empty."""
    if len(data) > DOCUMENT_LIMIT:
        raise BadInput(f"The file is over the limit of {DOCUMENT_LIMIT // MEGABYTE} MB. Split it.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInput("This is an old or password-protected Excel file. Save it as xlsx or CSV.")
    is_workbook = data.startswith(b"PK")
    headers = [_header(reading, is_known) for reading in (as_workbook(data) if is_workbook else as_separated(data))]
    if not (found := [header for header in headers if header.score]):
        raise BadInput("No row of column headings was found. Put the columns' names above the data.")
    best = max(found, key=lambda header: (not header.reading.is_hidden, header.score))
    return best, headers if is_workbook else [best]


def _header(reading: SheetRows, is_known: Callable[[str], bool] | None) -> _Header:
    """The first row with the most known headings, or, when none are given, the first full row."""
    top = reading.top
    scores = [sum(map(is_known, set(map(key_of, cells)))) for cells in top] if is_known else _likeness_to_a_header(top)
    score = max(scores, default=0)
    return _Header(reading, scores.index(score) if score else 0, score)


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


def _sheet(found: _Header, tabs: list[_Header], size: Size) -> Sheet:
    grid, header = grid_of(found.reading.rows(), size), found.row
    tab = found.reading.tab if len(tabs) > 1 else ""
    headings = [text_of(cell) for cell in grid[header]]
    keys = [key_of(heading) for heading in headings]
    if twice := next(
        (heading for heading, key in zip(headings, keys, strict=True) if key and keys.count(key) > 1), None
    ):
        raise BadInput(f'{_place(header + 1, tab)}: the heading "{twice}" stands twice. Rename or remove one.')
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
            slipped[number] = (
                f'{_place(number, tab)}: "{value}" is under no heading. Quote text that holds a separator.'
            )
        if (len(rows) + 1) * len(used) > MAX_CELLS:  # short rows are filled out
            raise BadInput(TOO_MANY_CELLS)
        rows.append((number, [cells[index] if index < len(cells) else None for index in used]))
    notes, left_out = [], []
    if rows and all(re.fullmatch(r"\W*|[(\[].*[)\]]", text_of(cell)) for cell in rows[0][1]):
        left_out.append(rows.pop(0))
        notes.append(f"{_place(left_out[-1][0], tab)} looks like units under the headings, and was left out.")
    if rows and key_of(next(filter(text_of, rows[-1][1]), "")) in ("total", "totals", "grand_total", "sum"):
        left_out.append(rows.pop())
        notes.append(f"{_place(left_out[-1][0], tab)} looks like a total, and was left out.")
    others = [each.headings for each in tabs if each is not found and each.score and each.reading.top[each.row + 1 :]]
    mark = found.reading.decimal_mark
    return Sheet([headings[index] for index in used], rows, mark, notes, left_out, slipped, others, tab)
