"""The words and tool calls in a reply's parts. What cannot be read, and could hold either, is never passed over."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from evaluations.net.outage import NotUnderstood
from scenarios_app.spec.base import Row

WORDS = ("text", "output_text", "refusal")
AUDIO = ("audio", "output_audio")
CALLS = ("tool_use", "tool_call", "function_call", "function")
THOUGHTS = ("thinking", "redacted_thinking", "reasoning", "reasoning_content", "reasoning_text", "thought")
NEVER_HEARD = ("reference", "image", "image_url")
ARGUMENTS = ("arguments", "args", "input", "parameters")
CALL_KEY = re.compile(r"(tool|function)_?(call|use)s?", re.IGNORECASE)
WORD_KEYS = ("text", "transcript", "content", "parts", "message", "say", "speech", "response", "reply", "answer")


@dataclass
class Content:
    """`calls` are in OpenAI's form."""

    who: str
    words: list[str] = field(default_factory=list)
    calls: list[Row] = field(default_factory=list)

    @property
    def text(self) -> str:
        """Parts can divide a sentence, as they do around a citation."""
        pieces: list[str] = []
        for words in filter(None, self.words):
            if pieces and not pieces[-1][-1].isspace() and words[0].isalnum():
                pieces.append("\n")
            pieces.append(words)
        return "".join(pieces)

    def add(self, content: Any) -> None:
        for part in as_parts(content):
            kind = part.get("type") or "text"
            if is_thought(part) or kind in NEVER_HEARD or not any(part[key] for key in part if key != "type"):
                continue
            if kind in CALLS:
                self.add_call(part)
            elif kind in AUDIO:
                self.add_audio(part.get(kind) or part)
            elif kind in WORDS and isinstance(words := part.get("text", part.get(kind)), str):
                refuse_unread(self.who, (key for key in part if part[key] and CALL_KEY.fullmatch(key)))
                self.words.append(words)
            else:
                raise NotUnderstood(self.who, f"a part of type {part.get('type') or ', '.join(part)}")

    def add_audio(self, audio: Row) -> None:
        if transcript := audio.get("transcript"):
            if transcript.strip() not in self.text:
                self.words.append(transcript)
        elif (audio.get("data") or audio.get("id")) and not self.text.strip():
            raise NotUnderstood(self.who, "audio with no transcript")

    def add_call(self, call: Row) -> None:
        function = call.get("function") or call
        if not function.get("name"):
            raise NotUnderstood(self.who, "a tool call that names no function")
        arguments = next((function[key] for key in ARGUMENTS if key in function), None)
        others = call if "function" in call else {"id": call.get("call_id") or call.get("id")}
        self.calls.append({**others, "function": {"name": str(function["name"]), "arguments": arguments}})


def as_parts(content: Any) -> list[Row]:
    parts = content if isinstance(content, list) else [content]
    return [
        part if isinstance(part, dict) else {"type": "text", "text": str(part)}
        for part in parts
        if part not in (None, "")
    ]


def is_thought(part: Row) -> bool:
    return part.get("type") in THOUGHTS or part.get("thought") is True


def could_hold_words_or_calls(value: Any) -> bool:
    """Going by the keys, at any depth, of something that is not in the protocol."""
    if isinstance(value, list):
        return any(map(could_hold_words_or_calls, value))
    if not isinstance(value, dict):
        return False
    if "name" in value and any(key in value for key in ARGUMENTS):
        return True
    return any(
        inner and (key in WORD_KEYS or CALL_KEY.fullmatch(key) or could_hold_words_or_calls(inner))
        for key, inner in value.items()
    )


def refuse_unread(who: str, keys: Iterable[str]) -> None:
    if unread := ", ".join(keys):
        raise NotUnderstood(who, f"a field named {unread}")
