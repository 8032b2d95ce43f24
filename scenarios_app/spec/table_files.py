"""A table's starting rows, from an uploaded spreadsheet."""

from collections.abc import Sequence

from scenarios_app.spec.backend import MAX_ROWS, Column
from scenarios_app.spec.base import PROBLEMS_EXPLAINED, BadInput, Problem, Row, parse
from scenarios_app.spec.cells import Habits, guess_type, read_cell, text_of
from scenarios_app.spec.sheets import key_of, read_sheet


def read_table(data: bytes, source: str, columns: Sequence[Column]) -> tuple[list[Column], list[Row], list[str]]:
    """A table with no columns yet takes them from the file. The notes say what was left out."""
    known = {key_of(column.name): column for column in columns}
    sheet = read_sheet(data, source, known.__contains__ if known else None)
    sheet = sheet.only(known, source) if known else sheet
    if len(sheet.rows) > MAX_ROWS:
        raise BadInput(f"A table can start with at most {MAX_ROWS:,} rows.", source)
    problems: list[Problem] = []
    found = []
    rows: list[Row] = [{} for _ in sheet.rows]
    for index, heading in enumerate(sheet.headings):
        cells = [row[index] for _, row in sheet.rows]
        column = known.get(key_of(heading)) or parse(
            Column, {"name": key_of(heading)[:64], "type": guess_type(heading, cells)}
        )
        found.append(column)
        habits = Habits.of(cells, sheet.decimal_mark) if column.type != "text" else None
        for (number, _), cell, row in zip(sheet.rows, cells, rows, strict=True):
            try:
                row |= {column.name: read_cell(column, cell, habits)} if text_of(cell) else {}
            except ValueError as error:
                problems.append(Problem((), f"Row {number}: {error}."))
        if len(problems) > PROBLEMS_EXPLAINED:
            break
    if problems:
        raise BadInput(problems, source)
    return list(columns) or found, rows, sheet.notes
