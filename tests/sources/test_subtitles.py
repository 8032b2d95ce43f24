import pytest

from scenarios_app.spec.base import BadInput
from tests.sources.reading import causes, one, said


def srt(*texts):
    return "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},500\n{text}\n\n" for n, text in enumerate(texts, 1))


def vtt(*texts):
    return "WEBVTT\n\nNOTE made up\n\n" + "".join(
        f"00:0{n}.000 --> 00:0{n}.500\n{text}\n\n" for n, text in enumerate(texts, 1)
    )


@pytest.mark.parametrize(
    "content",
    [
        srt("Agent: Fish &\nchips?", "", "CALLER: <i>Yes</i>"),
        vtt("<v.loud AI>Fish &amp; chips?", "", "<v Customer>Yes</v>"),
        srt("[Bot] Fish & chips?", "", "- User: Yes").replace("\n", "\r\n").encode("utf-8-sig"),
    ],
)
def test_obvious_names_need_no_help(content):
    call = one(content)
    assert said(call) == [("agent", "Fish & chips?", 1000, 1500), ("caller", "Yes", 3000, 3500)]
    assert (call.source, call.id, call.duration_ms, call.tools_recorded) == ("subtitles", None, 3500, False)


def test_other_names_are_asked_about():
    content = vtt("<v Ada>Hello", "<v Ben>Hi")
    with pytest.raises(BadInput, match=r'"Ada", "Ben".*--agent-speaker'):
        one(content, agent_speaker="Eve")
    assert [turn[0] for turn in said(one(content, agent_speaker="ben"))] == ["caller", "agent"]


def test_a_cue_with_no_name_continues_the_last_and_a_colon_in_speech_is_no_name():
    call = one(srt("Agent: Booked.", "Your reference is: R1", "At 8:30", "Caller: Thanks\nAgent: Bye"))
    assert [turn[:3] for turn in said(call)[1:]] == [
        ("agent", "Your reference is: R1", 2000),
        ("agent", "At 8:30", 3000),
        ("caller", "Thanks", 4000),
        ("agent", "Bye", None),
    ]


def test_untagged_words_among_tagged_ones_are_missing_evidence():
    assert causes(one(vtt("<v Agent>Hello", "Yes", "[music]"))) == ["evidence"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (srt("Hello", "Hi"), "No speakers"),
        (srt("Agent: Hi\n\nthere"), 'Line 5: "there"'),
        (srt("Agent: Hi", "User: Hi").replace("02,000", "two"), "Line 6: the times"),
        ("WEBVTT\n", "no cues"),
    ],
)
def test_what_would_be_lost_is_refused(content, message):
    with pytest.raises(BadInput, match=message):
        one(content)
