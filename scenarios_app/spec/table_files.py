"""A table's starting rows, or a scenario's variations, from a spreadsheet."""

import csv
import io
import re
from collections.abc import Collection, Sequence

from scenarios_app.spec.backend import MAX_ROWS, Column
from scenarios_app.spec.base import PROBLEMS_EXPLAINED, BadInput, Problem, Row, parse
from scenarios_app.spec.cells import Habits, guess_type, read_cell, text_of
from scenarios_app.spec.grids import HEADER_WITHIN
from scenarios_app.spec.scenario import MAX_VARIATIONS
from scenarios_app.spec.sheets import Sheet, key_of, read_sheets

PASTE = "What was pasted"


def read_table(data: bytes, source: str, columns: Sequence[Column]) -> tuple[list[Column], list[Row], list[str]]:
    """A table with no columns yet takes them from the file. The notes say what was left out."""
    known = {key_of(column.name): column for column in columns}
    sheets, notes = _sheets(data, source, known)
    if sum(len(sheet.rows) for sheet in sheets) > MAX_ROWS:
        raise BadInput(f"A table can start with at most {MAX_ROWS:,} rows.", source)
    known = known or _guessed_columns(sheets)
    rows = [row for sheet in sheets for row in _typed_rows(sheet, known, source)]
    return list(columns or known.values()), rows, notes


def read_variations(data: bytes, source: str, blanks: Sequence[str]) -> tuple[list[Row], list[str]]:
    """The values stay as they were written, since the caller may say them."""
    names = {key_of(blank): blank for blank in blanks}
    sheets, notes = _sheets(data, source, names)
    rows = [
        {
            names[key_of(heading)]: text
            for heading, text in zip(sheet.headings, map(text_of, cells), strict=True)
            if text
        }
        for sheet in sheets
        for _, cells in sheet.rows
    ]
    if not 0 < len(rows) <= MAX_VARIATIONS:
        raise BadInput(f"There must be from 1 to {MAX_VARIATIONS:,} rows under the headings.", source)
    return rows, notes


def read_pasted_variations(text: str, blanks: Sequence[str]) -> tuple[list[Row], list[str]]:
    """Cells that were copied without their headings are taken in the order of the blanks."""
    lines = text.splitlines()
    keys = set(map(key_of, blanks))
    top = [{key_of(cell) for cell in re.split(r"[,;\t|]", line)} for line in lines[:HEADER_WITHIN]]
    has_headings = any(keys <= cells for cells in top) or any(keys & cells for cells in top[:1])
    is_one_column = len(blanks) == 1 and "\t" not in text and (not has_headings or top[0] == keys)
    if is_one_column and '"' not in text:  # a comma is then part of the value
        csv.writer(quoted := io.StringIO()).writerows([line] for line in lines)
        text = quoted.getvalue()
    if not has_headings:
        text = ("\t" if "\t" in text else ",").join(blanks) + "\n" + text
    return read_variations(text.encode(), PASTE, blanks)


def _sheets(data: bytes, source: str, known: Collection[str]) -> tuple[list[Sheet], list[str]]:
    """Another tab goes on with the same table if it has no column that would make it another table's."""

    def belongs(keys: set[str], best: set[str]) -> bool:
        if not known or len(keys) == 1:
            return keys == best
        return keys <= best.union(known) or (len(known) > 1 and keys.issuperset(known))

    sheets, notes = read_sheets(data, source, known.__contains__ if known else None, belongs)
    sheets = [sheet.only(known, source) if known else sheet for sheet in sheets]
    return sheets, notes + [note for sheet in sheets for note in sheet.notes]


def _guessed_columns(sheets: list[Sheet]) -> dict[str, Column]:
    cells: dict[str, list[object]] = {}
    for sheet in sheets:
        for index, heading in enumerate(sheet.headings):
            cells.setdefault(key_of(heading), []).extend(row[index] for _, row in sheet.rows)
    return {
        key: parse(Column, {"name": key[:64], "type": guess_type(key.replace("_", " "), each)})
        for key, each in cells.items()
    }


def _typed_rows(sheet: Sheet, columns: dict[str, Column], source: str) -> list[Row]:
    problems: list[Problem] = []
    rows: list[Row] = [{} for _ in sheet.rows]
    for index, heading in enumerate(sheet.headings):
        cells = [row[index] for _, row in sheet.rows]
        column = columns[key_of(heading)]
        habits = Habits.of(cells, sheet.decimal_mark) if column.type != "text" else None
        for (number, _), cell, row in zip(sheet.rows, cells, rows, strict=True):
            try:
                row |= {column.name: read_cell(column, cell, habits)} if text_of(cell) else {}
            except ValueError as error:
                problems.append(Problem((), f"{sheet.place(number)}: {error}."))
        if len(problems) > PROBLEMS_EXPLAINED:
            break
    if problems:
        raise BadInput(problems, source)
    return rows
