"""The parts of a chat message, as model providers and agent frameworks write them.

They are the same few things under many names: words, a tool call, a tool's result, or something that nobody heard.
"""

import re
from itertools import groupby
from typing import Any

from evaluations.core.call import Speaker
from evaluations.language.thoughts import TAG, without_thoughts
from evaluations.sources.shared.arguments import tool_arguments
from evaluations.sources.shared.payloads import dig, speech
from evaluations.sources.shared.results import tool_result
from evaluations.sources.shared.unread import UNPARSED_CALL, earlier_part_gap, gap, unknown_entry, unknown_fields
from scenarios_app.spec.base import Row

ID_KEYS = ("call_id", "callId", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "id", "itemId", "item_id")
NAME_KEYS = ("name", "toolName", "tool_name")
ARGUMENT_KEYS = ("arguments", "args", "input", "parameters")
RESULT_KEYS = ("output", "result", "response", "content")
WORD_KEYS = ("text", "transcript", "refusal", "content", "value")
UNFINISHED = ("in_progress", "incomplete", "calling")
# Bedrock and Gemini give a part no type: its one key says what it is.
KEYED = ("toolUse", "toolResult", "functionCall", "function_call", "functionResponse", "function_response")
KEYED_FILES = ("inlineData", "inline_data", "fileData", "file_data", "audio", "image", "document", "video")
# Gemini puts these on a part of any kind.
MARKS = ("thought", "thoughtSignature", "thought_signature")
# Pipecat can have a reply begin with a sign of whether the caller had finished, which is never spoken.
TURN_SIGNS = "●◐○✓"

# Kinds are compared in small letters, without hyphens and underscores.
_WORDS = re.compile(r"(input|output)?text|refusal")
_CALL = re.compile(
    r"function(call)?|custom|(custom|invalid|mcp|server)?tool(call|use)|mcpcall|dynamictool|toolinvocation"
)
_RESULT = re.compile(r"\w*toolresult|(function|customtool|servertool|tool)(call)?(output|result|response)|toolerror")
_FILE = re.compile(r"(input|output)?(audio|image|file|video|document)(url|content|data)?|inlinedata|blob|uri")
_UNHEARD = re.compile(
    r"(redacted)?(thinking|reasoning)(content|text)?|cachepoint|stepstart|source(url|document)?"
    r"|mcplisttools|instructions"
)


def first(row: Row, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if (value := row.get(key)) is not None:
            return value
    return None


def _words(speaker: Speaker, text: str, at_ms: int | None) -> Row:
    return {"type": "speech", "speaker": speaker, "start_ms": at_ms, "text": text}


def is_result(part: Any) -> bool:
    return isinstance(part, dict) and bool(_RESULT.fullmatch(_plain(_opened(part)[0])))


def part_events(part: Any, speaker: Speaker, at_ms: int | None) -> list[Row]:
    if not isinstance(part, dict):
        return [_words(speaker, part, at_ms)] if isinstance(part, str) else unknown_entry(part, None, at_ms)
    if "type" not in part and len(keys := [key for key in ("text", *KEYED) if part.get(key)]) > 1:
        pieces = [{key: part[key], "thought": part.get("thought")} for key in keys]
        return [event for piece in pieces for event in part_events(piece, speaker, at_ms)]
    kind, body = _opened(part)
    plain = _plain(kind)
    if _UNHEARD.fullmatch(plain) or (body.get("thought") is True and plain == "text"):
        return []
    if plain == "itemreference":
        return [earlier_part_gap(at_ms)]
    if _WORDS.fullmatch(plain) and isinstance(text := first(body, WORD_KEYS) or "", str):
        return [_words(speaker, text, at_ms), *unknown_fields(body, WORD_KEYS, at_ms)]
    if _FILE.fullmatch(plain):
        return _file_events(plain, body, speaker, at_ms)
    if _RESULT.fullmatch(plain):
        return [result_event(body, at_ms)]
    if _CALL.fullmatch(plain):
        return call_events(body, at_ms)
    if kind.startswith("tool-") and "toolCallId" in body and "state" in body:  # Vercel's kind holds the tool's name
        return call_events(body | {"name": kind.removeprefix("tool-")}, at_ms)
    return unknown_entry({key: value for key, value in part.items() if key not in MARKS}, kind, at_ms)


def turn(speaker: Speaker, text: str, start_ms: int | None, end_ms: int | None = None) -> list[Row]:
    if speaker != "agent":
        return speech(speaker, text, start_ms, end_ms)
    if TAG.search(text):  # few have one, and looking is quicker than taking the text apart
        text = without_thoughts(text).text
    events = speech(speaker, text.lstrip(TURN_SIGNS), start_ms, end_ms)
    if UNPARSED_CALL.search(text):
        events.append(gap("tools", "A tool call is written among the agent's words, and may have run.", start_ms))
    return events


def spoken(events: list[Row], end_ms: int | None = None) -> list[Row]:
    """One message's events, with neighbouring parts of text as one turn."""
    joined: list[Row] = []
    for is_speech, neighbours in groupby(events, key=lambda event: event["type"] == "speech"):
        run = list(neighbours)
        if is_speech:
            text = "\n".join(event["text"] for event in run if event["text"])
            run = turn(run[0]["speaker"], text, run[0]["start_ms"], end_ms)
        joined += run
    return joined


def call_events(call: Any, at_ms: int | None) -> list[Row]:
    """The call, and its result where the same part holds both."""
    if isinstance(call, dict) and isinstance(inner := first(call, ("function", "custom", "toolInvocation")), dict):
        call = call | inner
    if not (isinstance(call, dict) and (name := first(call, NAME_KEYS)) and isinstance(name, str)):
        return [gap("tools", "A tool call has no name.", at_ms)]
    event = {"type": "tool_call", "id": _id(call), "at_ms": at_ms, "name": name}
    event |= tool_arguments(first(call, ARGUMENT_KEYS))
    is_answered = first(call, ("output", "result", "error", "errorText")) is not None or _has_failed(call)
    return [event, result_event(call, at_ms)] if is_answered else [event]


def result_event(body: Row, at_ms: int | None) -> Row:
    result = _unpacked(first(body, RESULT_KEYS))
    if result is None:
        result = first(body, ("error", "errorText"))
    worked = body.get("status") == "success" or first(body, ("is_error", "isError")) is False
    name = first(body, NAME_KEYS)
    stated = False if _has_failed(body) else worked or None
    event = tool_result(_id(body), at_ms, None, stated, name if isinstance(name, str) else None, result=result)
    if stated is not False and (body.get("preliminary") is True or body.get("status") in UNFINISHED):
        event["ok"] = None
    return event


def _has_failed(body: Row) -> bool:
    return (
        any(map(body.get, ("is_error", "isError", "error", "errorText")))
        or first(body, ("state", "status")) in ("error", "failed", "output-error", "output-denied")
        or ("output" in body and dig(body, "output", "type") in ("error-text", "error-json", "execution-denied"))
    )


def _unpacked(result: Any) -> Any:
    """A result is often parts of its own, each of them text or JSON."""
    if dig(result, "type") in ("text", "json", "error-text", "error-json", "content"):
        result = first(result, ("value", "text", "content")) or result
    if isinstance(result, list) and len(result) == 1 and dig(result, 0, "json") is not None:
        return result[0]["json"]
    if isinstance(result, list) and result:
        texts = [part if isinstance(part, str) else dig(part, "text") for part in result]
        if all(isinstance(text, str) for text in texts):
            result = "\n".join(texts)
    return result.strip() if isinstance(result, str) else result


def _file_events(kind: str, body: Row, speaker: Speaker, at_ms: int | None) -> list[Row]:
    if isinstance(transcript := body.get("transcript") or dig(body, "audio", "transcript"), str):
        return [_words(speaker, transcript, at_ms)]
    medium = first(body, ("modality", "mimeType", "mime_type", "mediaType"))
    if "audio" in kind or str(medium).startswith("audio"):
        return [gap(speaker, f"The {speaker} spoke here, but the audio has no transcript.", at_ms)]
    return []


def _opened(part: Row) -> tuple[str, Row]:
    """What kind of part it is, and its fields."""
    if isinstance(kind := part.get("type"), str):
        return kind, part
    for key in (*KEYED, "text", *KEYED_FILES):
        if part.get(key) is not None:
            return key, part[key] if key != "text" and isinstance(part[key], dict) else part
    return next((key for key in part if part[key] is not None and key not in MARKS), ""), part


def _plain(kind: str) -> str:
    return kind.lower().replace("_", "").replace("-", "")


def _id(body: Row) -> str | None:
    key = first(body, ID_KEYS)
    return str(key) if isinstance(key, str | int) and key != "" else None
