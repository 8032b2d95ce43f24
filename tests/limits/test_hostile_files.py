"""Files past each limit, and costly shapes within them, each read under a cap on time and memory."""

import gzip
import io
import json
import re
import zipfile

import av
import numpy as np
import pytest

from evaluations.core.timetable import cron_of
from evaluations.grading.selftest.examples import matching
from evaluations.sources.files import CALL_FILE_LIMIT, read_calls
from evaluations.traces import otlp
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.scenario_rows import draft_of
from tests.limits import inputs
from tests.limits.capped import capped
from tests.limits.inputs import MB, STYLES, bundle, calls, cue, graded, recording, table, workbook, zipped
from tests.support import foreign_files, traces
from tests.support.calls import agent, books, call_file, scenario_file, uses

SHARED_ROW = '<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>'
ENTITY = f'<!DOCTYPE x [<!ENTITY a "{"a" * 1000}">]>'
RELATION = 'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'


def shared(text):
    return f"<si><t>Agent</t></si><si><t>{text}</t></si>"


def with_more(name, end, more):
    parts = inputs.workbook_parts()
    return zipped(parts | {name: parts[name].replace(end, more + end)})


def padded(megabytes):
    return zipped(inputs.workbook_parts() | {STYLES: (b" " * MB, megabytes)})


def nested(levels):
    return json.loads("[" * levels + "]" * levels)


def tool_call(arguments):
    return [{"role": "assistant", "tool_calls": [{"function": {"name": "book", "arguments": json.dumps(arguments)}}]}]


def wanting(values, **more):
    return scenario_file({"final_state": {"rows": [{"a": value} for value in values]}}, **more)


def assistant_with(**model):
    return foreign_files.vapi_assistant(**model)


def assistant_saying(prompt):
    return assistant_with(messages=[{"role": "system", "content": prompt}])


def vapi_tool(number):
    return {"type": "function", "function": {"name": f"tool_{number}"}}


def slow_flac():
    """One sample a second, and no length in its header: a few hundred bytes that last a day and a half."""
    frame = av.AudioFrame.from_ndarray(np.full((1, 2 * 131_070), 999, np.int16), "s16", "stereo")
    frame.sample_rate, frame.pts = 1, 0
    with av.open(file := io.BytesIO(), "w", "flac") as container:
        stream = container.add_stream("flac", 1, {"frame_size": "65535"}, layout="stereo")
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()[:22] + bytes(4) + file.getvalue()[26:]


WORKBOOKS = {
    "a bomb": (lambda: padded(201), "unpacks to more than 200 MB"),
    "a size that lies": (lambda: inputs.understated(padded(8), STYLES), "cannot be read as an xlsx"),
    "bzip2": (lambda: zipped(inputs.workbook_parts(), zipfile.ZIP_BZIP2), "cannot be read as an xlsx"),
    "many parts": (lambda: zipped(inputs.workbook_parts() | dict.fromkeys(map(str, range(5000)), "")), "5,000 parts"),
    "entities": (lambda: workbook("&a;          " * 2_000_000, before=ENTITY), "DOCTYPE"),
    "a huge cell": (lambda: workbook(SHARED_ROW, shared("a" * MB)), "longer than Excel allows"),
    "one text in every row": (lambda: workbook(SHARED_ROW * 2000, shared("a" * 30_000)), "20 MB of text"),
    "deep XML": (lambda: workbook("<a>" * 1000), "too much formatting"),
    "many styles": (lambda: with_more(STYLES, "</cellXfs>", "<xf/>" * 200_001), "too much formatting"),
    "a long namespace": (lambda: workbook(f'<row xmlns="{"a" * 1000}"/>'), "cannot be read as an xlsx"),
    "one part as every sheet": (
        lambda: with_more(inputs.BOOK, "</sheets>", f'<sheet {RELATION} name="a" sheetId="1" r:id="rId1"/>' * 9),
        "cannot be read as an xlsx",
    ),
    "column 201": (lambda: workbook('<row><c r="GS2"><v>1</v></c></row>'), "more than 200 columns"),
    "a row far down": (lambda: workbook('<row r="2000000000"/>'), "past row 1,048,576"),
    "empty rows and far cells": (
        lambda: workbook(SHARED_ROW + '<row><c r="XFD1"/></row>' * 2000 + '<row r="60000"/>', shared("Hi")),
        "^read$",
    ),
}
CALL_FILES = {
    "a large sheet": (lambda: "speaker,text\n" + "a" * 20 * MB, "limit of 20 MB"),
    "many rows": (lambda: "speaker,text\n" + "Agent,Hi\n" * 50_101, "50,000 rows"),
    "a long time": (lambda: f"speaker,text,start\nAgent,Hi,{'1.' * 60_000}\nUser,Hi,2\n", "is not a time"),
    "returns": (lambda: cue("Agent: a" + "\r" * MB + "b"), "500,000 lines"),
    "an open voice tag": (lambda: cue("<v" + " " * MB + "b"), "20,000 characters"),
    "many cues": (lambda: "WEBVTT\n\n" + "00:01.000 --> 00:04.000\nAgent: a\n\n" * 50_001, "50,000 turns"),
    "an endless character": (lambda: cue(f"Agent: &#{'1' * 5000};"), "^read$"),
    "deep JSON": (lambda: "[" * 2 * MB, "150 levels"),
    "just too deep": (lambda: {"events": [], "extra": nested(150)}, "150 levels"),
    "deep enough": (lambda: call_file(books({"a": nested(146)}), after=[{"a": nested(146)}]), "^read$"),
    "deep arguments in a string": (lambda: tool_call({"a": nested(198)}), "^read$"),
    "a long number": (lambda: f'{{"events": [], "duration_ms": {"1" * 2 * MB}}}', "number is too long"),
    "many values": (lambda: '{"events": [], "extra": [' + "[]," * 10_000_000 + "1]}", "5,000,000 values"),
    "a huge record": (lambda: f'{{"events": [], "extra": "{"a" * 64 * MB}"}}', "limit of 64 MB"),
    "many keys": (lambda: {"events": [], "metadata": dict.fromkeys(range(10_001))}, "10,000 keys"),
    "many words": (lambda: call_file(agent("a", words=[{}] * 250_000)), "250,000 entries"),
    "many faults": (lambda: call_file(agent("a", words=[{}] * 20_000)), "40,000 faults"),
    "many messages": (lambda: '{"role": "user", "content": "a"}\n' * 50_001, "50,000 turns"),
    "many labels": (lambda: {"call_id": "a", "call_status": "ended", "transcript": "User:a\n" * MB}, "50,000 turns"),
    "long speech": (lambda: call_file(agent("a" * 2_000_001)), "2,000,000 characters"),
    "many tools": (lambda: call_file(*(uses(f"book_{n}") for n in range(201))), "200 different tools"),
    "a long name": (lambda: call_file(uses("a" * 201)), "name is longer"),
    "claims with no full stop": (lambda: call_file(books(), agent("it is booked, " * 1500)), "^read$"),
    "number words": (lambda: call_file(books(), agent("one " * 20_000)), "^read$"),
}
DOCUMENTS = {
    "large": (lambda: " " * (20 * MB + 1), "limit of 20 MB"),
    "many lines": (lambda: "{}\n" * 6_000_000, "5,000,000 values"),
    "unknown keys": (lambda: scenario_file(**{f"key{n}": 1 for n in range(9000)}), "Unknown key"),
    "large variations": (lambda: wanting(range(20_000), variations=[{"a": 1}] * 1000), "every variation"),
    "a large value in many blanks": (
        lambda: [wanting(["{{a}}" * 4000], variations=[{"a": "a" * MB}])],
        "every variation",
    ),
    "a long pattern": (lambda: wanting([{"$pattern": "a" * 20_001}]), "20,000 characters"),
    "costly patterns": (lambda: wanting({"$pattern": rf"\pL{{300}}{n}"} for n in range(2000)), "too large together"),
    "misspelt columns": (
        lambda: {
            "name": "shop",
            "tables": [
                {
                    "name": "orders",
                    "columns": [{"name": f"column{n}"} for n in range(100)],
                    "rows": [{f"colum{n}": 1} for n in range(50_000)],
                }
            ],
        },
        "Did you mean",
    ),
}
YAML_FILES = {
    "many merges": (lambda: f"- &a {dict.fromkeys(map(str, range(9000)), 1)}\n" + "- {<<: *a}\n" * 90_000, "1,000,000"),
    "deep lists": (lambda: "- " * MB + "a", "150 levels"),
}
FOREIGN_AGENTS = {
    "many tools": (lambda: assistant_with(tools=[vapi_tool(n) for n in range(2000)]), "^read$|128"),
    "many blanks": (lambda: assistant_saying("".join(f"{{{{v{n}}}}}" for n in range(50_000))), "^read$|characters"),
    "open blanks": (lambda: assistant_saying("{{" * MB), "^read$|characters"),
    "many members": (lambda: {"members": [{"assistant": assistant_saying("Hi")}] * 1000}, "^read$|characters"),
}
OTHERS = {
    "many tests to convert": (inputs.converted_tests, lambda: [foreign_files.tau2_task()] * 5001, "5,000 tests"),
    "a long document": (inputs.reference, lambda: "a " * 50_001, "limit is 100,000"),
    "many spans": (inputs.spans, lambda: traces.export(*[{}] * 10_001), "10,000 spans"),
    "spans in a gzip bomb": (otlp.unzipped, lambda: gzip.compress(bytes(16 * MB)) * 100, "limit of 8 MB"),
    "many cells": (table, lambda: ",".join(f"c{n}" for n in range(200)) + "\n" + "1\n" * 10_001, "2,000,000 cells"),
    "a slow recording": (recording, slow_flac, "limit of 180 minutes"),
    "a long schedule": (cron_of, lambda: "a" * 50_000 + " at 2", "200 characters"),
    "wide ranges": (matching, lambda: "[ -\U0010ffff]{1000}", "^read$"),
    "repeats in repeats": (matching, lambda: "(((a{,1000}|b){9,}|c){9,}|d){9,}", "^read$"),
    "deep groups": (matching, lambda: "(" * 499 + "a" + ")" * 499, "^read$"),
}
CASES = {
    **{f"xlsx, {name}": (graded, *case) for name, case in WORKBOOKS.items()},
    **{f"call, {name}": (graded, *case) for name, case in CALL_FILES.items()},
    **{f"document, {name}": (bundle, *case) for name, case in DOCUMENTS.items()},
    **{f"YAML, {name}": (inputs.yaml_bundle, *case) for name, case in YAML_FILES.items()},
    **{f"agent, {name}": (inputs.converted_agent, *case) for name, case in FOREIGN_AGENTS.items()},
    **OTHERS,
}


@pytest.mark.parametrize("name", CASES)
def test_it_is_read_or_refused_within_the_caps(name):
    read, make, outcome = CASES[name]
    assert re.search(outcome, capped(read, make()))


def test_spaces_in_a_cell_of_calls_do_not_backtrack():
    row = {"must_call": f'book(name={" " * 900}a{" " * 900}b"")'}
    assert "cannot be read" in capped(draft_of, row, "restaurant", "2026-10-13")


def test_a_users_pattern_does_not_backtrack():
    """One of the metrics that every call is scored with has the pattern (a+)+$."""
    assert capped(graded, call_file(agent("a" * 50_000 + "!"))) == "read"


def test_the_cells_of_a_workbook_are_counted_before_they_are_read(monkeypatch):
    monkeypatch.setattr("scenarios_app.spec.workbooks.MAX_ELEMENTS", 1000)
    assert calls(workbook(SHARED_ROW * 100, shared("Hi")))
    with pytest.raises(BadInput, match="too many cells"):
        calls(workbook(SHARED_ROW * 200, shared("Hi")))


def test_a_call_file_is_measured_before_it_is_read(tmp_path):
    with (path := tmp_path / "calls.json").open("wb") as file:
        file.truncate(CALL_FILE_LIMIT + 1)
    with pytest.raises(BadInput, match="limit of 512 MB"):
        next(read_calls(path))
