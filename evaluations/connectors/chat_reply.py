"""Reading a chat completion: how it ended, what the agent said and called, and what must go back to the server."""

import json
import re
from typing import Any

from evaluations.connectors.content import (
    CALLS,
    Content,
    as_parts,
    could_hold_words_or_calls,
    is_thought,
    refuse_unread,
)
from evaluations.net import outage
from evaluations.sources.shared.arguments import tool_arguments
from scenarios_app.spec.base import Row

FINISHED = ("", "stop", "stop_sequence", "end_turn", "end", "eos", "eos_token", "complete", "completed", "null")
CALLING = ("tool_calls", "tool_call", "function_call", "tool_use")
CUT_OFF = ("length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")
FILTERED = re.compile("content_filter|safety|sensitive|guardrail|recitation|prohibited|blocklist|refusal")
# Some providers refuse a history without these.
SENT_BACK = (
    *("reasoning", "reasoning_content", "reasoning_details", "reasoning_text", "reasoning_opaque"),
    *("thinking_blocks", "encrypted_content", "extra_content", "thought_signature"),
)
READ = ("content", "refusal", "audio", "tool_calls", "function_call")
NOT_SPEECH = ("role", "name", "id", "annotations", "context", "images", "thinking", "provider_specific_fields")


class ChatReply:
    """Raises an `Outage` for a reply that is no whole turn."""

    def __init__(self, who: str, choice: Row, id_prefix: str, *, was_streamed: bool) -> None:
        self._who, self._message = who, choice["message"]
        ending = str(choice.get("finish_reason") or "").lower()
        if FILTERED.search(ending):
            raise outage.Withheld(who, ending)
        if ending not in (*FINISHED, *CALLING, *CUT_OFF):
            raise outage.broken_off(who, ending)
        content = self._content()
        self.text, self.cut_off = content.text, ending in CUT_OFF
        self.calls = [
            {**call, "id": str(call.get("id") or f"{id_prefix}_{number}"), "type": "function"}
            for number, call in enumerate(content.calls)
        ]
        if ending in CALLING and not self.calls:
            raise outage.broken_off(who, "its tool calls are missing")
        if was_streamed and not ending and self._looks_cut():
            raise outage.broken_off(who, "it is not whole, and gives no reason")

    def for_history(self) -> Row:
        """Reasoning, and a call's other keys, go back as they came."""
        parts = [part for part in as_parts(self._message.get("content")) if part.get("type") not in CALLS]
        is_in_parts = any(map(is_thought, parts)) and not self._message.get("audio")
        message: Row = {"role": "assistant", "content": parts if is_in_parts else self.text}
        if self.calls:
            message["content"] = message["content"] or None
            message["tool_calls"] = [{**call, "function": _as_sent(call["function"])} for call in self.calls]
        return message | {key: self._message[key] for key in SENT_BACK if self._message.get(key) not in (None, [])}

    def _content(self) -> Content:
        message, content = self._message, Content(self._who)
        for call in message.get("tool_calls") or ():
            content.add_call(call)
        called = [call["function"]["name"] for call in content.calls]
        older_form = message.get("function_call") or {}
        if any(older_form.values()) and older_form.get("name") not in called:
            content.add_call(older_form)
        content.add(message.get("content"))
        content.add(message.get("refusal"))
        content.add_audio(message.get("audio") or {})
        is_empty = not (content.text.strip() or content.calls)
        others = {key: value for key, value in message.items() if key not in (*READ, *SENT_BACK, *NOT_SPEECH)}
        refuse_unread(self._who, (key for key, value in others.items() if _could_matter(key, value, is_empty)))
        return content

    def _looks_cut(self) -> bool:
        """A gateway can close a stream in good order after the model behind it has failed."""
        if any("args" not in tool_arguments(call["function"]["arguments"]) for call in self.calls):
            return True
        return not (self.text.strip() or self.calls)


def _could_matter(key: str, value: Any, reply_is_empty: bool) -> bool:
    if reply_is_empty and value and isinstance(value, str | list | dict):
        return True
    return could_hold_words_or_calls({key: value})


def _as_sent(function: Row) -> Row:
    arguments = function["arguments"] or {}
    return {**function, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
