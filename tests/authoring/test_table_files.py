import csv
import io
import zipfile
from datetime import date, time

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from scenarios_app.spec.backend import Column
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.table_files import read_table

TYPES = {"name": "text", "day": "date", "at": "time", "total_due": "number", "paid": "boolean"}
COLUMNS = [Column(name=name, type=kind) for name, kind in TYPES.items()]
ROWS = [
    {"name": "Müller, Jo", "day": "2026-10-14", "at": "20:00", "total_due": 1172.5, "paid": True},
    {"name": "007", "day": "2026-02-03", "at": "09:30", "total_due": -3, "paid": False},
]
CLEAN = 'name,day,at,total_due,paid\n"Müller, Jo",2026-10-14,20:00,1172.5,true\n007,2026-02-03,09:30,-3,false\n'


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


FILES = {
    "clean": CLEAN.encode(),
    "tabs": (
        "name\tday\tat\ttotal_due\tpaid\r\n"
        "Müller, Jo\t14 Oct 2026\t8:00 PM\t1172.50\tYes\r\n"
        "007\tFeb 3, 2026\t9:30 AM\t-3\tNo\r\n"
    ).encode("utf-8-sig"),
    "german excel": (
        "Open bills;;;;\r\n"
        ";;;;\r\n"
        "Name;Day;At;Total due;Paid\r\n"
        "Müller, Jo;14.10.2026;20:00:00;1.172,50;TRUE\r\n"
        ";;;;\r\n"
        "007;03.02.2026;09:30:00;-3;FALSE\r\n"
    ).encode("utf-8-sig"),
    "american": (
        '\ufeffPAID,NAME,DAY,AT,TOTAL DUE\nyes,"Müller, Jo",10/14/2026,20:00,"$1,172.50"\nno,007,2/3/2026,9:30,-3\n'
    ).encode(),
    "xlsx": workbook(
        [["Read me"]],
        [
            ["Bills"],
            [],
            list(TYPES),
            ["Müller, Jo", date(2026, 10, 14), time(20), 1172.5, True],
            ["007", date(2026, 2, 3), time(9, 30), -3, False],
        ],
    ),
}


@pytest.mark.parametrize("columns", [COLUMNS, []], ids=["known columns", "columns from the file"])
@pytest.mark.parametrize("name", FILES)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name, columns):
    found, rows, _ = read_table(FILES[name], "bills", columns)
    assert (rows, {column.name: column.type for column in found}) == (ROWS, TYPES)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"name,day\nIto,01/02/2026\n", "Row 2: 01/02/2026 could have the day or the month first"),
        (b"name;total_due\nIto;1.234\n", "Row 2: 1.234 could be 1234 or"),
        (b"name,day\nIto,October\n", "Row 2: day must be a date"),
        (b"name,total_due\nIto,1,5\n", 'Row 2: "5" is under no heading'),
        (b'name,day\n"Ito,2026-01-01\nBose,2026-01-02\n', "stray quote"),
        (b"name,totl_due\nIto,1\n", 'Did you mean "total_due"?'),
        (b"name,Name\na,b\n", "stands twice"),
        (b"1,2\n3,4\n", "No row of column headings"),
        (b"", "empty"),
        (b"PK\x03\x04 cut off", "cannot be read as an xlsx"),
        (b"\xd0\xcf\x11\xe0", "Save it as xlsx"),
        (b"name\n" + b"a\n" * 60_000, "more than 50,000 rows"),
    ],
)
def test_an_unclear_file_is_refused_with_the_cause(data, message):
    with pytest.raises(BadInput) as error:
        read_table(data, "bills", COLUMNS)
    assert message in str(error.value)


def test_a_total_and_an_extra_column_are_left_out_with_a_note():
    _, rows, notes = read_table(b"name,total_due,remarks\nIto,5,late\nTotal,5,\n", "bills", COLUMNS)
    assert (rows, len(notes)) == ([{"name": "Ito", "total_due": 5}], 2)


def test_a_workbook_that_unpacks_to_too_much_is_refused_unopened():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(201 * 2**20))
    with pytest.raises(BadInput, match="unpacks to more"):
        read_table(file.getvalue(), "bills", COLUMNS)


@given(
    st.binary(max_size=40) | st.text('name,day;"\n\t1/.-5 ', max_size=40).map(str.encode),
    st.sampled_from([COLUMNS, []]),
)
@example(CLEAN.encode(), COLUMNS)
def test_no_file_crashes_the_reader(data, columns):
    try:
        found, rows, _ = read_table(data, "bills", columns)
    except BadInput as error:
        refusal = str(error)
        assert data != CLEAN.encode(), refusal
        assert refusal.startswith("bills: ")
        return
    assert all(set(row) <= {column.name for column in found} for row in rows)


@given(st.lists(st.tuples(st.from_regex(r'N[ab ,;"\n]{0,6}z', fullmatch=True), st.integers(0, 999)), min_size=1))
def test_any_well_written_file_is_read_whole(records):
    csv.writer(file := io.StringIO()).writerows([("name", "total_due"), *records])
    _, rows, notes = read_table(file.getvalue().encode(), "bills", COLUMNS)
    assert (rows, notes) == ([{"name": name, "total_due": due} for name, due in records], [])


def test_dates_with_a_weekday_or_a_time_follow_their_column():
    _, rows, _ = read_table(b"name,day\nA,13/10/2026 18:00\nB,Sun 04/10/2026\nC,05/10/2026 09:00\n", "bills", COLUMNS)
    assert [row["day"] for row in rows] == ["2026-10-13", "2026-10-04", "2026-10-05"]
    with pytest.raises(BadInput, match="day or the month first"):
        read_table(b"name,day\nA,04/10/2026 18:00\n", "bills", COLUMNS)
