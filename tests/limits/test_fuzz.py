"""Whatever is done to a valid file, it is read or refused with BadInput, and what is read can be used."""

import csv
import io
import json
from datetime import UTC, datetime
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from hypothesis import strategies as st

from evaluations.audio.files import decode, pack
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.sip import sdp
from evaluations.converting.agents import convert as agents
from evaluations.converting.parts import Part
from evaluations.converting.suites import convert as suites
from evaluations.core.timetable import cron_of, times_after
from evaluations.grading.scorecard import Scorecard
from evaluations.grading.selftest.examples import matching
from evaluations.grading.selftest.mistakes import self_test
from evaluations.net.outage import Outage
from evaluations.sources.catalogue import SOURCES
from scenarios_app.spec import scenario_rows
from scenarios_app.spec.backend_drafts import backend_from
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.drafts import scenario_from
from scenarios_app.spec.files import authored_json, read_json
from scenarios_app.spec.values import compiled
from scenarios_app.starters.catalogue import STARTERS
from tests.limits import inputs
from tests.limits.inputs import encoded
from tests.limits.mutations import fuzz, mutated_bytes, mutated_cells, mutated_json
from tests.sources import test_contact_lens, test_elevenlabs, test_livekit, test_retell, test_vapi
from tests.support import calls, foreign_files, scoring
from tests.support.playing import RESTAURANT, agent_spec
from tests.support.sounds import audio_file

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")
WORDS = [{"text": text, "start_ms": 5200 + 300 * n, "confidence": 0.5} for n, text in enumerate(["It's", "looked."])]
TOOL_CALL = {"id": "t", "function": {"name": "create_reservation", "arguments": '{"party_size": 7}'}}
CALLS = {
    "voiceproof": calls.call_file(
        calls.caller(start=0, end=4000),
        calls.books(start=4700, end=4900),
        calls.agent("It's looked.", 5200, 6000, words=WORDS),
        calls.agent(calls.CONFIRMATION, 6000, 8000),
        started_at="2026-10-13T18:00:00Z",
        cost={"voice_seconds": 120, "voice_rate_usd_per_min": 0.05},
        metadata={"line": 2},
    ),
    "openai_messages": [
        {"role": "user", "content": [{"type": "text", "text": "Seven."}], "timestamp": "2026-10-13T18:00:00Z"},
        {"role": "assistant", "tool_calls": [TOOL_CALL], "timestamp": "2026-10-13T18:00:02Z"},
        {"role": "tool", "tool_call_id": "t", "content": "{}"},
        {"role": "assistant", "content": "You're booked."},
    ],
    "vapi": test_vapi.report(),
    "retell": test_retell.body(),
    "elevenlabs": test_elevenlabs.conversation(),
    "livekit": {"job_id": "j", "chat_history": {"items": test_livekit.ITEMS}, "events": test_livekit.EVENTS},
    "contact_lens": test_contact_lens.analysis(),
}
SUBTITLES = {
    "vtt": "WEBVTT\n\nNOTE\n\n00:01.000 --> 00:04.000\n<v User>7 &amp; me\n\n00:05.000 --> 00:06.000\n<v Agent>Done",
    "srt": "1\n00:00:01,000 --> 00:00:04,000\nCaller: Seven\n\n2\n00:00:05,000 --> 00:00:06,000\n[Agent] Booked\nnow\n",
}
STARTER = read_json(STARTERS["restaurant"].folder / "scenarios.json")
WITH_CRITERIA = {
    "id": "Hours",
    "input": {"simulated_caller": {"goal": "Find out when it opens.", "persona": "{{persona}}"}},
    "expected": {"criteria": ["It is polite.", {"text": "It is right.", "reference": "It is shut on Sundays."}]},
    "variations": [{"persona": "rushed"}, {"persona": "A tourist"}],
}
FOREIGN_AGENTS = {
    "Vapi squad": foreign_files.vapi_squad(),
    "Retell LLM": foreign_files.retell_llm(),
    "Retell flow": foreign_files.retell_export(),
    "ElevenLabs agent": foreign_files.elevenlabs_agent(),
}
FOREIGN_TESTS = {
    "LiveKit scenarios": foreign_files.livekit_scenarios(),
    "Retell tests": foreign_files.retell_tests(),
    "tau2 tasks": [foreign_files.tau2_task(foreign_files.action("cancel_order", order="7"), nl_assertions=["Kind"])],
}


def reopened(spec):
    return type(spec).model_validate_json(json.dumps(spec.document(), allow_nan=False))


def scenarios(content):
    for each in inputs.bundle(content).scenarios:
        self_test(reopened(each), RESTAURANT)


def backend(content):
    for each in inputs.bundle(content).backends:
        self_test(calls.scenario(), reopened(each))


def rows_of_scenarios(data):
    for _, row in scenario_rows.read_scenario_rows(data, "file")[0]:
        reopened(scenario_from(scenario_rows.draft_of(row, "restaurant", "2026-10-13"), RESTAURANT))


def document(read):
    return lambda content: read(authored_json(encoded(content), "file")).model_dump_json()


DOCUMENTS = {
    "scenario": (scenarios, calls.scenario_file(variations=[{"a": 7}], description="{{a}}")),
    "starter": (scenarios, STARTER[:2]),
    "criteria and personas": (scenarios, WITH_CRITERIA),
    **{name: (inputs.converted_agent, sample) for name, sample in FOREIGN_AGENTS.items()},
    **{name: (inputs.converted_tests, sample) for name, sample in FOREIGN_TESTS.items()},
    "backend": (backend, RESTAURANT.document()),
    "scenario editor": (document(lambda draft: scenario_from(draft, RESTAURANT)), STARTER[0]),
    "backend editor": (document(backend_from), RESTAURANT.document()),
    "agent": (document(lambda file: parse(AgentSpec, file)), agent_spec("http://127.0.0.1:1").document()),
    "scorecard": (
        document(lambda file: parse(Scorecard, file)),
        {"agent": {"metrics": [scoring.scale("Kind"), *({"name": str(m), **m} for m in inputs.METRICS)]}},
    ),
}
SHEETS = {
    "offsets": (
        inputs.graded,
        [["speaker", "text", "start", "end"], ["Caller", "Seven", "0.5", "2"], ["Agent", "Booked", "0:03", "0:04.5"]],
    ),
    "timestamps": (
        inputs.graded,
        [
            ["call", "role", "text", "time"],
            ["1", "User", "Hi", "2026-10-14 18:00:05"],
            ["1", "Bot", "Hi", "10/14/2026 6:00:09 pm"],
        ],
    ),
    "table": (
        inputs.table,
        [
            ["name", "date", "time", "due"],
            ["Ito", "14 Oct 2026", "20:00", "1,172.50"],
            ["Ng", "13/10/2026", "8:00 pm", "5"],
        ],
    ),
    "scenarios": (
        rows_of_scenarios,
        [
            ["name", "today", "caller says", "must call", "rows added", "must say", "repeats"],
            [
                "A",
                "2026-10-13",
                "Hi",
                "create_reservation(party_size=7|8)",
                "reservations(date=tomorrow)",
                "seven",
                "3",
            ],
        ],
    ),
}


def as_csv(rows):
    csv.writer(file := io.StringIO()).writerows(rows)
    return file.getvalue().encode()


def parts_of(sample):
    return [Part(sample), *Part(sample).entries()]


def test_every_source_and_converter_has_a_sample():
    assert set(CALLS) == set(SOURCES.ours)
    for formats, samples in [(agents.FORMATS, FOREIGN_AGENTS), (suites.FORMATS, FOREIGN_TESTS)]:
        for each in formats:
            assert any(each.recognises(part) for sample in samples.values() for part in parts_of(sample)), each.__name__


@pytest.mark.parametrize("name", [*CALLS, *DOCUMENTS])
def test_json(name):
    read, sample = DOCUMENTS.get(name) or (inputs.graded, CALLS[name])
    fuzz(read, sample, mutated_json(sample))
    fuzz(read, encoded(sample), mutated_bytes(encoded(sample)), 5)


@pytest.mark.parametrize("layout", [b"%b\n%b", b"[%b, %b]"])
def test_json_that_is_read_in_chunks(monkeypatch, layout):
    """The size of a chunk changes neither the calls that are read nor whether the file is refused."""

    def outcome(data, chunk):
        monkeypatch.setattr("evaluations.sources.json_records.CHUNK", chunk)
        try:
            return inputs.calls(data)
        except BadInput:
            return "refused"

    def read(data):
        assert outcome(data, inputs.MB) == outcome(data, 64)
        inputs.graded(data)

    samples = [encoded(CALLS["voiceproof"]), encoded(CALLS["retell"])]
    both = layout % tuple(samples)
    one_by_one = [call.events for sample in samples for call in inputs.calls(sample)]
    assert [call.events for call in outcome(both, 64)] == one_by_one
    fuzz(read, both, mutated_bytes(both))


def test_yaml():
    more = b"tags: [&a night, *a]\nrun: {<<: {repeats: 2}}\ndescription: >-\n  Folded\n  text # here\n"
    sample = b"---\n" + yaml.safe_dump(WITH_CRITERIA).encode() + more
    marks = st.sampled_from(
        [b"*a", b"&a ", b"<<: ", b"!!", b"!!int ", b"? ", b"- ", b"---\n", b"%YAML 9\n", b"0x", b"'"]
    )
    marked = st.tuples(st.integers(0, len(sample)), marks).map(lambda at: sample[: at[0]] + at[1] + sample[at[0] :])
    fuzz(inputs.yaml_bundle, sample, mutated_bytes(sample) | marked, 40)


def test_a_document_for_criteria():
    sample = "# Hours\r\n\r\nThe café is shut on Sundays.\n".encode()
    fuzz(lambda data: reopened(inputs.reference(data)), sample, mutated_bytes(sample))


def test_a_sip_peers_description_of_its_audio():
    route = SimpleNamespace(name="The agent", far_end=("127.0.0.1", 5060), may_follow=lambda host: False)

    def answer(data):
        try:
            sdp.describe(("127.0.0.1", 4000), 1, sdp.read_terms(data.decode(errors="replace"), route))
        except Outage as outage:
            raise BadInput(outage.message) from None

    sample = sdp.describe(("127.0.0.1", 4002), 1).encode()
    fuzz(answer, sample, mutated_bytes(sample), 40)


@pytest.mark.parametrize("name", SUBTITLES)
def test_subtitles(name):
    sample = SUBTITLES[name].encode()
    fuzz(lambda data: inputs.graded(data, f"call.{name}"), sample, mutated_bytes(sample))


@pytest.mark.parametrize("name", SHEETS)
def test_csv(name):
    read, rows = SHEETS[name]
    fuzz(read, as_csv(rows), mutated_cells(rows).map(as_csv) | mutated_bytes(as_csv(rows)))


@pytest.mark.parametrize("read", [inputs.graded, inputs.table])
def test_xlsx(read):
    row = '<row r="{0}"><c t="s"><v>0</v></c><c t="{1}"><v>{2}</v></c></row>'
    cells = [("n", "1.5"), ("b", "1"), ("d", "2026-10-14T18:00:05"), ("d", "PT5S"), ("n", "1e3")]
    parts = inputs.workbook_parts("".join(row.format(n, *cell) for n, cell in enumerate(cells, 2)))
    one_part = st.sampled_from([inputs.SHEET, *parts]).flatmap(
        lambda name: mutated_bytes(parts[name].encode()).map(lambda data: inputs.zipped(parts | {name: data}))
    )
    values = mutated_cells([[value] for _, value in cells]).map(
        lambda new: inputs.workbook("".join(row.format(n + 2, cells[n][0], value) for n, (value,) in enumerate(new)))
    )
    fuzz(read, inputs.zipped(parts), one_part | values | mutated_bytes(inputs.zipped(parts)))


@pytest.mark.parametrize("kind", ["wav", "mp3", "m4a", "flac", "ogg"])
def test_audio(kind):
    tone = np.sin(np.arange(1600) / 5) / 2
    sample = audio_file(tone, tone, kind=kind, rate=48_000 if kind == "ogg" else 16_000)
    damaged = mutated_bytes(sample) | mutated_bytes(sample[:64]).map(lambda head: head + sample[64:])
    fuzz(lambda data: pack(decode(io.BytesIO(data))), sample, damaged, 8)


def test_schedules():
    words = [
        "every",
        "at",
        "mon",
        "to",
        "-",
        "*",
        "*/",
        "/",
        ",",
        "#",
        "l",
        "w",
        "0",
        "5",
        "31",
        "²",
        "٣",
        "pm",
        "hours",
        " ",
    ]
    texts = st.sampled_from([b"0 2 * * 1-5", b"Mon-Thu at 6pm", b"every 6 hours"]).flatmap(mutated_bytes)
    fields = st.lists(st.sampled_from(words), min_size=1, max_size=3).map("".join)
    fuzz(
        lambda text: next(times_after(cron_of(text), "Europe/London", datetime(2026, 10, 13, tzinfo=UTC)), None),
        "Mon-Thu at 6pm",
        texts.map(lambda data: data.decode(errors="replace"))
        | st.tuples(fields, fields, fields).map(lambda f: " ".join(["0 2", *f])),
    )


def test_examples_of_patterns():
    def read(pattern):
        try:
            compiled(pattern)
        except ValueError:
            return
        matching(pattern)

    pieces = [
        *"a.*+?|()[]^$-é",
        "(?i)",
        "(?:",
        "(?P<n>",
        "{2,}",
        "{0,999}",
        r"\d",
        r"\W",
        r"\pL",
        r"\b",
        r"\z",
        "[^",
        "[[:alpha:]]",
    ]
    assert set(matching("R(1|2)")) == {"R1", "R2"}
    fuzz(read, "a+", st.lists(st.sampled_from(pieces), max_size=10).map("".join))
