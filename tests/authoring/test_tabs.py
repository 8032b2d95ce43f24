"""No tab of a workbook is passed over in silence."""

import io

import openpyxl
import pytest

from scenarios_app.spec.backend import Column
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.scenario_rows import read_scenario_rows
from scenarios_app.spec.sheets import read_sheet
from scenarios_app.spec.table_files import read_table, read_variations

COLUMNS = [Column(name="name"), Column(name="size", type="integer")]


def workbook(hidden="", **tabs):
    book = openpyxl.Workbook()  # its first tab stays empty
    for title, rows in tabs.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_scenarios_come_from_every_tab_that_holds_them_and_the_rest_are_named():
    data = workbook(
        hidden="Old",
        Notes=[["Read me first"]],
        Lunch=[["Name", "Caller says"], ["A", "Hi"]],
        Dinner=[["Evenings"], ["Caller says", "Name", "Must say"], ["Hello", "B", "yes"]],
        Old=[["Name", "Caller says", "Must say", "Tags"], ["C", "Hi"]],
    )
    rows, notes = read_scenario_rows(data, "")
    assert [(place, row["name"]) for place, row in rows] == [("Row 2 of “Lunch”", "A"), ("Row 3 of “Dinner”", "B")]
    assert notes == [
        "The tabs “Lunch” and “Dinner” were read.",
        "The tab “Notes” has other headings, and was left out.",
        "The tab “Old” is hidden, and was left out.",
    ]


@pytest.mark.parametrize(
    "read",
    [
        lambda data: read_table(data, "", COLUMNS)[1:],
        lambda data: read_table(data, "", [])[1:],
        lambda data: read_variations(data, "", ["name", "size"]),
    ],
)
def test_a_table_goes_on_in_a_second_tab_but_not_in_another_tables(read):
    more, other = [["Size", "Name"], [3, "Lee"]], [["name", "price"], ["Soup", 4]]
    rows, notes = read(workbook(One=[["name", "size"], ["Ito", 2]], Two=more, Menu=other))
    assert [(row["name"], int(row["size"])) for row in rows] == [("Ito", 2), ("Lee", 3)]
    assert "“Menu” has other headings" in notes[-1]


def test_a_fault_names_its_tab():
    with pytest.raises(BadInput, match="Row 2 of “Two”: size must be"):
        read_table(workbook(One=[["name", "size"], ["Ito", 2]], Two=[["name", "size"], ["Lee", "few"]]), "", COLUMNS)


def test_a_reader_of_one_table_refuses_a_second():
    labels, is_known = [["call", "label"], ["a", "pass"]], {"call", "label"}.__contains__
    assert len(read_sheet(workbook(One=labels, Notes=[["Read me"]]), "", is_known).rows) == 1
    with pytest.raises(BadInput, match="More than one tab holds rows: “One” and “Two”"):
        read_sheet(workbook(One=labels, Two=labels), "", is_known)


def test_the_limits_are_for_all_tabs_together(monkeypatch):
    monkeypatch.setattr("scenarios_app.spec.grids.MAX_SHEET_ROWS", 3)
    rows = [["name", "size"], ["Ito", 2]]
    with pytest.raises(BadInput, match="more than 50,000 rows"):
        read_table(workbook(One=rows, Two=rows), "", COLUMNS)
