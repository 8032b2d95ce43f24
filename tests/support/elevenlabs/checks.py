"""Checking ElevenLabs' messages against its SDK.

The SDK has types for the REST API, the opening message and the events of words and tools. The socket's other messages
exist in it only as the keys that its conversation class reads and writes, which the models here repeat.
"""

import json
from functools import cache
from typing import Literal, get_args

from elevenlabs import types
from pydantic import BaseModel, TypeAdapter


class _Exact(BaseModel, extra="forbid", strict=True):
    pass


class _Text(_Exact):
    type: Literal["user_message", "contextual_update"]
    text: str


class _Pong(_Exact):
    type: Literal["pong"]
    event_id: int


class _Result(_Exact):
    type: Literal["client_tool_result"]
    tool_call_id: str
    result: str
    is_error: bool


class _Chunk(_Exact):
    user_audio_chunk: str


@cache
def _adapter(name):
    return TypeAdapter(_Text | _Pong | _Result | _Chunk if name == "client" else getattr(types, name))


def checked(name, message):
    """The SDK's models let unknown fields pass, so those are looked for here."""
    pending = [_adapter(name).validate_json(json.dumps(message))]
    for value in pending:
        if isinstance(value, BaseModel):
            assert not value.model_extra, value.model_extra
            pending += vars(value).values()
        elif isinstance(value, list | dict):
            pending += value.values() if isinstance(value, dict) else value
    return message


def check_from_client(message):
    if message.get("type") == "conversation_initiation_client_data":
        checked("ConversationInitiationClientDataRequestInput", {k: v for k, v in message.items() if k != "type"})
    else:
        checked("client", message)


def check_from_server(message):
    if message["type"].startswith(("agent_tool", "agent_chat")) or message["type"] in (
        "agent_response",
        "client_tool_call",
    ):
        checked("StreamEnvelopeEvent", message)
    else:
        assert message["type"] in get_args(get_args(types.ClientEvent)[0])
