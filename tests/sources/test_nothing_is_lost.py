"""Every word of a text file reaches the call, or is missing evidence, or the file is refused."""

import csv
import io
import json
import random

import openpyxl
import pytest

from evaluations.sources import json_records
from evaluations.sources.files import iter_calls
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.scenario_rows import read_scenario_rows
from scenarios_app.spec.table_files import read_table
from tests.sources.reading import calls, causes, one, said
from tests.sources.test_subtitles import srt, vtt

NAMES = ["Agent", "User"] * 4 + ["", "Kim Lee (she/her)", "Supervisor", "Speaker 3", "李明", "Narrator"]
SHAPES = ["{}", "Total {}", "Note: {}", "({}) yes", "NOTE {}", "yes\n{}", "yes\n\n{}", "- {}", "{} at 8:30", 'a, "{}"']
SHAPES += ["<b>{}</b>", "yes\n\nNOTE {}", "yes\n{}:"]


def as_sheet(turns):
    csv.writer(text := io.StringIO()).writerows([("speaker", "text"), *turns])
    return text.getvalue()


def labelled(turns):
    return [f"{name}: {text}" if name else text for name, text in turns]


def as_labelled_text(turns):
    return {"call_id": "r", "call_status": "ended", "transcript": "\n".join(labelled(turns))}


WRITERS = {
    "sheet": as_sheet,
    "srt": lambda turns: srt(*labelled(turns)),
    "vtt": lambda turns: vtt(*(f"<v {name}>{text}" if name else text for name, text in turns if "\nNOTE" not in text)),
    "labelled text": as_labelled_text,
}


def read_as_far_as_possible(content):
    found, data = [], content if isinstance(content, str) else json.dumps(content)
    with pytest.raises(BadInput) as refusal:
        found.extend(iter_calls(io.BytesIO(data.encode()), "body"))
    return [call.id for call in found], str(refusal.value)


@pytest.mark.parametrize("kind", WRITERS)
def test_no_word_is_dropped(kind):
    chance, read = random.Random(7), 0
    for _ in range(300):
        turns = [(chance.choice(NAMES), chance.choice(SHAPES).format(f"Word{n}x")) for n in range(chance.randint(1, 5))]
        content = WRITERS[kind](turns)
        try:
            kept = one(content, agent_speaker="Agent").model_dump_json()
        except BadInput:
            continue
        read += 1
        assert [n for n in range(5) if f"Word{n}x" in str(content) and f"Word{n}x" not in kept] == [], content
    assert read > 100


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("name", ["Kim Lee (she/her)", "kim (they/them)", "Kim Lee she/her", "Dr. Kim Lee | Acme"])
def test_a_name_can_carry_more(kind, name):
    call = one(WRITERS[kind]([("Agent", "Hello"), (name, "A refund"), ("Agent", "No")]))
    assert [turn[:2] for turn in said(call)] == [("agent", "Hello"), ("caller", "A refund"), ("agent", "No")]


@pytest.mark.parametrize("name", ["+1 415 555 0100", "kim lee", "Kim [Acme]", "Kim 🌻", "किम ली"])
def test_names_in_a_meeting(name):
    content = vtt("Sam Desk (he/him): Hello", f"{name}: Hi", "Sam Desk: Bye")
    assert [turn[0] for turn in said(one(content, agent_speaker="Sam Desk"))] == ["agent", "caller", "agent"]


def test_in_labelled_text_a_third_speaker_is_missing_evidence_and_a_list_is_speech():
    turns = [("Agent", "Booked:\nParty Size: 2\nDate: Monday"), ("User", "Thanks"), ("Supervisor", "It is cancelled")]
    call = one(as_labelled_text(turns))
    assert ([turn[1] for turn in said(call)], causes(call)) == ([turns[0][1], "Thanks"], ["evidence"])
    assert call.events[-1].unread == "anything"


def test_a_sheet_keeps_a_last_word_like_total_and_a_second_text_column():
    call = one("text,message,speaker\n,Hello,agent\nTotal?,,user\n")
    assert [turn[1] for turn in said(call)] == ["Hello", "Total?"]


def test_a_second_sheet_of_turns_is_not_passed_over():
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet()):
        sheet.append(["speaker", "text"])
        sheet.append(["agent", "Hello"])
    book.save(file := io.BytesIO())
    with pytest.raises(BadInput, match="More than one sheet"):
        calls(file.getvalue())


READERS = {
    "speaker,text\nagent,{}\n": lambda data: said(one(data))[0][1],
    srt("Agent: {}"): lambda data: said(one(data))[0][1],
    '[\n{{"role": "user", "content": "{}"}}]': lambda data: said(one(data))[0][1],
    "name,note\nIto,{}\n": lambda data: read_table(data, "", [])[1][0]["note"],
    "name,caller says\nOne,{}\n": lambda data: read_scenario_rows(data, "")[0][0][1]["caller_says"],
}


@pytest.mark.parametrize("form", READERS)
def test_text_is_utf8_and_nothing_else(form):
    for word in ("€15 each", "Şükrü", "Ã©", "😀"):
        assert [READERS[form](form.format(word).encode(code)) for code in ("utf-8", "utf-8-sig")] == [word] * 2
    for code in ("cp1252", "utf-16"):
        with pytest.raises(BadInput, match=r"Line \d is not UTF-8 text. Save the file as UTF-8"):
            READERS[form](form.format("€15").encode(code))


@pytest.mark.parametrize("chunk", [5, 10**6])
def test_half_an_emoji_rejects_nothing(chunk, monkeypatch):
    monkeypatch.setattr(json_records, "CHUNK", chunk)
    text, kept = "😀 \ud83d \ude00\ud83d😀 \\ud83d", "😀 � ��😀 \\ud83d"
    tool = {"id": "t", "function": {"name": "note", "arguments": json.dumps({"text": text})}}
    call = one({"messages": [{"role": "assistant", "content": text, "tool_calls": [tool]}]})
    assert (call.events[0].text, call.events[1].args) == (kept, {"text": kept})


@pytest.mark.parametrize("chunk", [5, 10**6])
@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(
    "bad", ['{"events": 3}', '{"events": [], "events": []}', '{"x": NaN}', "7", '{"events": [', '{"id": "cut', "{oops}"]
)
def test_a_bad_record_takes_no_other_with_it(bad, place, chunk, monkeypatch):
    monkeypatch.setattr(json_records, "CHUNK", chunk)
    if (bad, place) == ("7", 0):  # a file that starts so is not JSON
        bad = "{}"
    lines = [json.dumps({"id": name, "events": []}) for name in "ab"]
    lines.insert(place, bad)
    is_whole = bad not in ('{"events": [', '{"id": "cut', "{oops}")
    for content in ["\r\n".join(lines), *[f"[{','.join(lines)}]"] * is_whole]:
        found, message = read_as_far_as_possible(content)
        assert (found, message.startswith(f"body: [{place}]"), "\n" in message) == (["a", "b"], True, False)


def test_a_list_that_breaks_off_says_that_the_rest_was_not_read():
    found, message = read_as_far_as_possible('[{"id": "a", "events": []}, {oops}, {"events": []}]')
    assert (found, message.endswith("Nothing after that was read.")) == (["a"], True)


@pytest.mark.parametrize("bad", ["b,agent,Hello,soon", "b,agent,Hello,1,stray", "b,Ada,Hello,1\nb,Ben,Hi,2"])
def test_a_bad_call_in_a_sheet_takes_no_other_with_it(bad):
    found, message = read_as_far_as_possible(f"call,who,text,start\na,bot,Hi,1\na,user,Hi,2\n{bad}\nc,bot,Hi,1\n")
    assert (found, message.startswith('body: Call "b": ')) == (["a", "c"], True)
