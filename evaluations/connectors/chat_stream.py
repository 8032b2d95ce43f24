"""Putting a streamed chat completion together again, as it would have come whole."""

import json
from collections.abc import Callable, Collection
from typing import Any

from evaluations.connectors.content import as_parts
from evaluations.sources.shared.arguments import tool_arguments
from scenarios_app.spec.base import Row

# Keys whose text comes in pieces. Any other, such as an id or a signature, comes whole, and may come again.
IN_PIECES = (
    *("text", "refusal", "transcript", "arguments"),
    *("thinking", "summary", "reasoning", "reasoning_content", "reasoning_text"),
)


class ChatStream:
    def __init__(self, tools: Collection[str], on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._deltas, self._messages = _Message(tools), _Message(tools)
        self._usage: Any = None
        self.ending: str | None = None
        self.has_begun = False

    def add(self, chunk: Row) -> None:
        self.has_begun = True
        self._usage = chunk.get("usage") or (chunk.get("x_groq") or {}).get("usage") or self._usage
        for choice in chunk.get("choices") or ():
            self.ending = choice.get("finish_reason") or self.ending
            self._usage = choice.get("usage") or self._usage
            delta = choice.get("delta") or {"content": choice.get("text")}
            self._deltas.add(delta)
            self._messages.add(choice.get("message") or {})
            if words := _words_in(delta):
                self._on_text(words)

    def completion(self) -> Row:
        """Some servers send a `message` in place of deltas, and some beside them."""
        deltas = self._deltas.whole()
        message = deltas | {key: value for key, value in self._messages.whole().items() if not deltas.get(key)}
        return {"choices": [{"message": message, "finish_reason": self.ending}], "usage": self._usage}


def _words_in(delta: Row) -> str:
    parts = [part for part in as_parts(delta.get("content")) if part.get("type") in ("text", "output_text")]
    texts = [*(part.get("text") for part in parts), delta.get("refusal"), (delta.get("audio") or {}).get("transcript")]
    return "".join(text for text in texts if isinstance(text, str))


class _Message:
    def __init__(self, tools: Collection[str]) -> None:
        self._fields: Row = {}
        self._calls = _Calls(tools)

    def add(self, delta: Row) -> None:
        for piece in delta.get("tool_calls") or ():
            self._calls.add(piece)
        _extend(self._fields, {**delta, "content": as_parts(delta.get("content")), "tool_calls": None})

    def whole(self) -> Row:
        return {**self._fields, "tool_calls": self._calls.whole()}


def _extend(whole: Row, piece: Row) -> None:
    for key, value in piece.items():
        earlier = whole.get(key)
        if isinstance(value, list) and isinstance(earlier, list | None):
            whole[key] = blocks = earlier or []
            for block in value:
                if blocks and _continues(blocks[-1], block):
                    _extend(blocks[-1], block)
                else:
                    blocks.append(block)
        elif isinstance(value, dict) and isinstance(earlier, dict):
            _extend(earlier, value)
        elif value and earlier and key in IN_PIECES:
            whole[key] = earlier + value
        elif value or (value is not None and earlier is None):
            whole[key] = value


def _continues(block: Any, piece: Any) -> bool:
    """A signature covers a block's whole text, so a provider refuses the fragments of one."""
    if not (isinstance(block, dict) and isinstance(piece, dict)):
        return False
    if any(block.get(key) != piece.get(key) for key in ("type", "index", "thought")):
        return False
    if "name" in piece or (block.get("id") and piece.get("id") and block["id"] != piece["id"]):
        return False
    if block.get("signature"):
        return bool(block["signature"] == piece.get("signature"))
    return any(key in piece for key in (*IN_PIECES, "signature"))


class _Calls:
    """OpenAI numbers the pieces of each call. Some servers give no number, or the same one to every call."""

    def __init__(self, tools: Collection[str]) -> None:
        self._tools = tools
        self._calls: list[Row] = []
        self._by_index: dict[int | None, Row] = {}
        self._by_id: dict[tuple[int | None, str], Row] = {}

    def add(self, piece: Row) -> None:
        index, key = piece.get("index"), piece.get("id") or ""
        function = piece.get("function") or piece
        name, arguments = function.get("name") or "", function.get("arguments") or ""
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call = self._by_id.get((index, key)) or self._by_index.get(index)
        if call is None or (name and self._begins_another(call, key, name, arguments)):
            # A name that comes again, with no id or arguments, is a call only if arguments follow.
            is_echo = call is not None and not key and name == call["function"]["name"]
            call = {"function": {"name": "", "arguments": ""}, "is_echo": is_echo}
            self._calls.append(call)
        self._by_index[index] = self._by_index[None] = call
        if key:
            self._by_id[index, key] = call
        call |= {k: v for k, v in piece.items() if v and k not in ("index", "function", "name", "arguments")}
        so_far = call["function"]
        if name != so_far["name"]:
            so_far["name"] += name
        is_repeat = arguments == so_far["arguments"] and _is_whole(arguments)
        if arguments.strip() and (is_repeat or so_far["arguments"] == "{}"):  # "{}" only held their place
            so_far["arguments"] = arguments
        else:
            so_far["arguments"] += arguments

    def whole(self) -> list[Row]:
        calls = [call for call in self._calls if call["function"]["arguments"] or not call["is_echo"]]
        return [{key: value for key, value in call.items() if key != "is_echo"} for call in calls]

    def _begins_another(self, call: Row, key: str, name: str, arguments: str) -> bool:
        so_far = call["function"]
        if not so_far["name"]:
            return False
        if key and call.get("id") and key != call["id"]:
            return True
        if name != so_far["name"]:  # a name, too, can come in pieces
            return not any(tool.startswith(so_far["name"] + name) for tool in self._tools)
        if key and key == call.get("id") and (arguments in ("", so_far["arguments"]) or so_far["arguments"] == "{}"):
            return False
        return _is_whole(so_far["arguments"])


def _is_whole(arguments: str) -> bool:
    return arguments.rstrip().endswith("}") and "args" in tool_arguments(arguments)
