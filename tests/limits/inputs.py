"""Makers of outsized and misshapen files, and the readers that they are given to."""

import io
import json
import struct
import zipfile
from functools import cache

import openpyxl

from evaluations.converting.agents.convert import convert_agent
from evaluations.converting.suites.convert import convert_suite
from evaluations.core.call import CallRecord
from evaluations.grading.grading import grade
from evaluations.grading.scorecard import Scorecard
from evaluations.grading.scoring import Judgement
from evaluations.sources.files import iter_calls
from evaluations.traces import otlp
from scenarios_app.spec.authored import authored_in
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.bundle import bundle_in
from scenarios_app.spec.documents import document_in
from scenarios_app.spec.files import authored_json
from scenarios_app.spec.table_files import read_table
from tests.support.calls import scenario
from tests.support.scoring import scored

MB = 1024 * 1024
MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
SHEET, STRINGS, STYLES, BOOK = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/styles.xml", "xl/workbook.xml"
HEADER = '<row><c t="inlineStr"><is><t>speaker</t></is></c><c t="inlineStr"><is><t>text</t></is></c></row>'
METRICS = [
    {"kind": "no_early_claim"},
    {"kind": "no_tool_errors"},
    {"kind": "tool_called", "tool": "create_reservation"},
    {"kind": "said", "text": "October 14"},
    {"kind": "not_said", "text": "R1001"},
    {"kind": "not_said", "pattern": "(a+)+$"},
]


def encoded(content):
    return (
        content if isinstance(content, bytes) else (content if type(content) is str else json.dumps(content)).encode()
    )


def calls(content, name="body"):
    return list(iter_calls(io.BytesIO(encoded(content)), name))


def table(content):
    return read_table(encoded(content), "file", [])


def bundle(content):
    return bundle_in(authored_json(encoded(content), "file"), "file")


def yaml_bundle(content):
    file = authored_in(encoded(content), "file.yaml")
    with file.naming_lines():
        return bundle_in(file.value, file.source)


def reference(content):
    return document_in(encoded(content), "file.md")


def converted_agent(content):
    json.dumps(convert_agent(authored_json(encoded(content), "file")).document(), allow_nan=False)


def converted_tests(content):
    """What a converter writes must be a file that can be imported."""
    written = convert_suite([authored_in(encoded(content), "tests.json")]).document()
    try:
        bundle(written)
    except BadInput as error:
        raise AssertionError(error) from None


def spans(content, content_type=otlp.JSON):
    return otlp.spans_in(encoded(content), content_type)


@cache
def graders():
    metrics = [{"name": f"Metric {n}", **metric} for n, metric in enumerate(METRICS)]
    return scenario(), parse(Scorecard, {"agent": {"metrics": metrics}})


def graded(content, name="body"):
    """All that happens to a call that was read: it is stored, opened again, graded and scored."""
    spec, card = graders()
    found = calls(content, name)
    assert found, "A file with no call in it must be refused."
    for call in found:
        stored = CallRecord.model_validate_json(call.model_dump_json(exclude_unset=True))
        json.dumps(stored.document(), allow_nan=False)
        for result in (grade(stored, spec), scored(stored, card, Judgement({}))):
            text = result.model_dump_json()
            assert '"cause":"grader"' not in text, text[:2000]
            type(result).model_validate_json(text)


@cache
def _blank_parts():
    file = io.BytesIO()
    openpyxl.Workbook().save(file)
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist() if "theme" not in name}
    del parts["docProps/core.xml"]  # it holds the time of day
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    if kind not in (types := parts["[Content_Types].xml"]):
        entry = f'<Override PartName="/{STRINGS}" ContentType="{kind}"/>'
        parts["[Content_Types].xml"] = types.replace("</Types>", f"{entry}</Types>")
    return parts


def workbook_parts(rows="", strings="<si><t>Agent</t></si>", before="", after=""):
    sheet = f"{before}<worksheet {MAIN}><sheetData>{HEADER}{rows}</sheetData>{after}</worksheet>"
    return _blank_parts() | {SHEET: sheet, STRINGS: f"<sst {MAIN}>{strings}</sst>"}


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    """A part is its content, or a piece and how often that is repeated."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, content in parts.items():
            piece, times = content if isinstance(content, tuple) else (content, 1)
            with archive.open(name, "w") as part:
                for _ in range(times):
                    part.write(encoded(piece))
    return file.getvalue()


def workbook(*args, **options):
    return zipped(workbook_parts(*args, **options))


def understated(archive, name):
    """The archive's directory says that this part unpacks to 100 bytes."""
    at = archive.rindex(name.encode()) - 22
    return archive[:at] + struct.pack("<I", 100) + archive[at + 4 :]


def recording(data):
    from evaluations.audio.files import decode

    return decode(io.BytesIO(data))


def cue(text):
    return f"WEBVTT\n\n00:00:01.000 --> 00:00:04.000\n{text}\n"
