"""The rows of an xlsx file. It is a zip archive of XML, so a small one can ask for any amount of time and memory."""

import io
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, Any, NamedTuple
from xml.parsers import expat

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet

from scenarios_app.spec.base import BadInput
from scenarios_app.spec.files import MEGABYTE
from scenarios_app.spec.limits import MAX_LEVELS

UNPACKED_LIMIT = 200 * MEGABYTE
MAX_PARTS = 5000
MAX_ELEMENTS = 5_000_000  # a filled cell takes two or three
MAX_HELD_ELEMENTS = 200_000  # in one row, or outside the rows, where openpyxl keeps them all in memory
MAX_TABS = 100
CHUNK = 256 * 1024  # more than the longest cell that Excel allows
OPENINGS = 3  # a sheet is opened for its size, for its headings and for its rows
DAMAGED = "The file cannot be read as an xlsx workbook. Save it again, as xlsx or CSV."
SIMPLIFY = "Copy the table's values to a new workbook, or save it as CSV."


class Tab(NamedTuple):
    title: str
    is_hidden: bool
    rows: Callable[[], Iterator[tuple[Any, ...]]]


def tabs_in(data: bytes, width: int) -> list[Tab]:
    """Only the first `width` columns are read."""
    with _damage_refused():
        reader = _Reader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        reader.archive = _Archive(data)
        reader.read_manifest()
        reader.read_strings()
        reader.read_workbook()
        apply_stylesheet(reader.archive, reader.wb)  # only a cell's style says that it is a date
        reader.read_worksheets()
        if len(sheets := reader.wb.worksheets) > MAX_TABS:
            raise BadInput(f"The workbook has more than {MAX_TABS} tabs. {SIMPLIFY}")
        return [Tab(each.title[:100], each.sheet_state != "visible", partial(_rows, each, width)) for each in sheets]


def _rows(sheet: Any, width: int) -> Iterator[tuple[Any, ...]]:
    with _damage_refused():
        sheet.reset_dimensions()
        yield from sheet.iter_rows(max_col=width, values_only=True)


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except BadInput:
        raise
    except Exception:  # a damaged workbook raises nearly anything
        raise BadInput(DAMAGED) from None


class _Reader(ExcelReader):
    def read_chartsheet(self, *_: Any) -> None:
        """A chart holds no rows."""


class _Archive(zipfile.ZipFile):
    """Checks each part before openpyxl reads it. Parts that it never asks for, such as pictures, cost nothing."""

    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data))
        self.openings, self.tally = Counter[str](), _Tally()
        if len(parts := self.infolist()) > MAX_PARTS:
            raise BadInput(f"The workbook has more than {MAX_PARTS:,} parts. {SIMPLIFY}")
        if sum(part.file_size for part in parts) > UNPACKED_LIMIT:
            raise BadInput(f"The workbook unpacks to more than {UNPACKED_LIMIT // MEGABYTE} MB. Split it.")
        # The library unpacks other methods with no bound, and no spreadsheet program uses them.
        if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
            raise BadInput(DAMAGED)

    def open(self, name: Any, *_: Any, **__: Any) -> IO[bytes]:
        self.openings[name] += 1
        if self.openings[name] > OPENINGS:  # many sheets that are all one part
            raise BadInput(DAMAGED)
        if self.openings[name] == 1:
            with super().open(name) as part:
                self.tally.add(part)
        return super().open(name)

    def read(self, name: Any, pwd: bytes | None = None) -> bytes:
        """Read in one go, a part that understates its size would be unpacked whole before it was cut short."""
        with self.open(name) as part:
            return b"".join(iter(partial(part.read, CHUNK), b""))


class _Tally:
    """Counts the XML of a workbook without keeping any of it."""

    def __init__(self) -> None:
        self.elements = self.outside_rows = self.in_row = self.depth = self.row_depth = 0

    def add(self, part: IO[bytes]) -> None:
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.StartDoctypeDeclHandler, parser.StartNamespaceDeclHandler = _refuse_entities, _check_namespace
        self.depth = self.row_depth = 0
        with suppress(expat.ExpatError):  # openpyxl stops at the same place, if it reads that far
            while chunk := part.read(CHUNK):
                before = self.elements
                parser.Parse(chunk)
                if self.elements == before and len(chunk) == CHUNK:
                    raise BadInput("A cell in the workbook is longer than Excel allows. Shorten it.")
                if self.elements > MAX_ELEMENTS:
                    raise BadInput("The workbook has too many cells. Split it, or remove the sheets that are not used.")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        weight = 1 + len(attributes) // 8
        self.elements += weight
        self.depth += 1
        if self.row_depth:
            self.in_row += weight
        elif self.depth <= 3 and name.endswith((" row", " si")):  # "si" is a text that cells share
            self.row_depth, self.in_row = self.depth, 0
        else:
            self.outside_rows += weight
        if self.depth > MAX_LEVELS or self.in_row > MAX_HELD_ELEMENTS or self.outside_rows > MAX_HELD_ELEMENTS:
            raise BadInput(f"The workbook has too much formatting, or a row that is too wide. {SIMPLIFY}")

    def _end(self, _: str) -> None:
        if self.depth == self.row_depth:
            self.row_depth = 0
        self.depth -= 1


def _refuse_entities(*_: Any) -> None:
    raise BadInput(f"The workbook's XML has a DOCTYPE, which no spreadsheet program writes. {SIMPLIFY}")


def _check_namespace(_: str | None, address: str | None) -> None:
    if len(address or "") > 200:  # it is copied into the name of every element
        raise BadInput(DAMAGED)
