"""WebVTT and SRT, with speakers as voice tags or as "Name:" before their words."""

import html
import io
import re
from typing import Any

import webvtt

from evaluations.core.call import CallRecord
from evaluations.sources.shared.labels import LABEL, is_a_telephone_number, is_capitalised, is_surely_a_name, name_words
from evaluations.sources.shared.limits import check_turns
from evaluations.sources.shared.payloads import assemble
from evaluations.sources.shared.speakers import NOT_SPEAKERS, Turn, folded, left_out_turns, named_agents, spoken_events
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.files import DOCUMENT_LIMIT, MEGABYTE, as_text

MAX_LINES = 500_000
LONGEST_CUE = 20_000
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s++([^<>]*+)>")
_MARKUP = re.compile(r"</?(?:[biuvc]|font|ruby|rt|lang)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE)
_LABEL = re.compile(rf"(?:>>|[-–—])? ?(?:\[([^\]]{{1,60}})\]:?|{LABEL})\s*(.*)")
_ENDLESS_NUMBER = re.compile(r"&#(?=\d{20})")  # no character has one, and Python refuses to read the longest
_NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")


def read(data: bytes, agent_speaker: str | None) -> CallRecord:
    cues = _cues(data)
    tagged = any(_VOICE.search(cue.raw_text) for cue in cues)
    all_labelled = not tagged and all(_LABEL.match(_plain(cue.raw_text[:200])) for cue in cues)
    turns: list[Turn] = []
    for cue in cues:
        if len(cue.raw_text) > LONGEST_CUE:
            raise BadInput(f"The cue at {cue.start} is longer than {LONGEST_CUE:,} characters. Split it.")
        previous = turns[-1].name if turns and folded(turns[-1].name) not in NOT_SPEAKERS else ""
        parts = _voices(cue.raw_text) if tagged else _labelled(cue.raw_text, previous, agent_speaker, all_labelled)
        start, end = cue.start_time.in_milliseconds(), cue.end_time.in_milliseconds()
        # A cue that two people share does not say when the second begins.
        turns += [Turn(*part, None if n else start, end if len(parts) == 1 else None) for n, part in enumerate(parts)]
        check_turns(len(turns))
    agents = named_agents((turn.name for turn in turns), agent_speaker)
    fields = {
        "source": "subtitles",
        "duration_ms": max(cue.end_time.in_milliseconds() for cue in cues) or None,
        "tools_recorded": False,
        "metadata": left_out_turns(turns, agents),
    }
    return assemble(spoken_events(turns, agents), fields)


def _cues(data: bytes) -> list[Any]:
    if len(data) > DOCUMENT_LIMIT:
        raise BadInput(f"The file is over the limit of {DOCUMENT_LIMIT // MEGABYTE} MB. Split it.")
    lines = re.split(r"\r{0,9}\n|\r", as_text(data, ""), maxsplit=MAX_LINES)
    if len(lines) > MAX_LINES:
        raise BadInput(f"The file has more than {MAX_LINES:,} lines. Split it.")
    lines = [line.strip() for line in lines]
    text = "\n".join(lines).strip()
    is_vtt = text.startswith("WEBVTT")
    check_turns(timings := _timing_lines(lines, is_vtt))
    if not timings:
        raise BadInput("The file holds no cues with text. Give a WebVTT or SRT file.")
    try:
        cues = webvtt.from_buffer(io.StringIO(text + "\n\n"), "vtt" if is_vtt else "srt").captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError):
        raise BadInput('The file cannot be read. WebVTT starts with "WEBVTT", and SRT with a cue\'s number.') from None
    cues = [cue for cue in cues if cue.raw_text]
    if len(cues) != timings:
        raise BadInput(f"Only {len(cues)} of {timings} cues can be read. Give each a number, its times and its text.")
    return cues


def _timing_lines(lines: list[str], is_vtt: bool) -> int:
    """How many cues have text. The library passes over what it cannot read, and that would lose speech."""
    time = r"(\d{1,4}:)?[0-5]?\d:[0-5]?\d[.,]\d{1,3}"
    count, inside = 0, False
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        if "-->" in line:
            if not re.match(rf"{time}\s*-->\s*{time}(\s|$)", line):
                raise BadInput(f"Line {number}: the times cannot be read. Write 00:00:01.000 --> 00:00:04.000.")
            count, inside = count + bool(following), True
        elif not line:
            inside = False
        elif is_vtt and _NOT_A_CUE.match(line):
            inside = True
        elif not inside and ("-->" not in following or _is_speech(line)):
            raise BadInput(f'Line {number}: "{line[:60]}" belongs to no cue. Put it under its times, or remove it.')
    return count


def _is_speech(line: str) -> bool:
    """The line above a cue's times is its number or its name, unless it is plainly a turn."""
    label = _LABEL.fullmatch(line)
    return bool(_VOICE.search(line) or (label and label[3] and is_surely_a_name(label[1] or label[2])))


def _plain(text: str) -> str:
    return " ".join(html.unescape(_ENDLESS_NUMBER.sub("&amp;#", _MARKUP.sub("", text))).split())


def _voices(cue: str) -> list[tuple[str, str]]:
    """Words outside a tag are nobody's: a meeting tool leaves the tag off when it does not know the speaker."""
    before, *parts = _VOICE.split(cue)
    voices = zip(["", *parts[::2]], [before, *parts[1::2]], strict=True)
    return [(_plain(name), _plain(text)) for name, text in voices if _plain(text)]


def _labelled(cue: str, previous: str, agent_speaker: str | None, all_labelled: bool) -> list[tuple[str, str]]:
    """By this habit a name is written only where the speaker changes."""
    parts: list[tuple[str, str]] = []
    lines = list(filter(None, map(_plain, cue.splitlines())))
    for number, line in enumerate(lines, 1):
        label = _LABEL.fullmatch(line)
        name = (label[1] or label[2]).strip() if label else ""
        is_sure = name and (is_surely_a_name(name) or named_agents([name], agent_speaker))
        has_words = label and (label[3] or number < len(lines))
        if label and (is_sure or (has_words and _looks_like_a_name(label, not parts, all_labelled))):
            parts.append((name, label[3]))
        elif line.startswith((">>", "- ", "– ", "— ")):  # someone else speaks, unnamed
            parts.append(("", line.lstrip(">-–— ")))
        elif parts:
            parts[-1] = (parts[-1][0], f"{parts[-1][1]} {line}".strip())
        else:
            parts.append((previous, line))
    return parts


def _looks_like_a_name(label: re.Match[str], opens_cue: bool, all_labelled: bool) -> bool:
    """Speech has colons and brackets too: "Your reference is: R1", "[laughs] Yes"."""
    name = (label[1] or label[2]).strip()
    words = name_words(name)
    if label[1]:
        return f"[{label[1]}]:" in label[0] or (bool(label[3]) and " ".join(words).istitle() and opens_cue)
    if not opens_cue:
        return is_capitalised(name) and (len(words) > 1 or words == [name])
    in_lower_case = all_labelled and len(words) == 2 and " ".join(words).islower()
    return is_capitalised(name) or len(words) == 1 or in_lower_case or is_a_telephone_number(name)
