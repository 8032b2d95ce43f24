"""The connectors. To add one, write its module and give it a line here."""

import importlib
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from evaluations.connectors.base import Endpoint


class Kind(NamedTuple):
    """`takes` are the settings that mean something to it, beside those it `needs`. `hint` is for the address."""

    label: str
    needs: tuple[str, ...]
    takes: tuple[str, ...]
    hint: str
    has_voice: bool = False
    address: str = ""


MODEL_VOICE = ("prompt", "voice", "usd_per_minute")
GEMINI = "generativelanguage.googleapis.com/ws/google.ai.generativelanguage.v1.GenerativeService.BidiGenerateContent"
CONNECTORS = {
    "claude": Kind(
        "Claude, with a prompt and the backend's tools",
        needs=("model",),
        takes=("prompt", "max_tokens", "stream"),
        hint="Leave it empty for Anthropic's own API.",
    ),
    "openai_chat": Kind(
        "An OpenAI-compatible chat endpoint",
        needs=("url", "model"),
        takes=("prompt", "stream"),
        hint="Like https://api.openai.com/v1",
    ),
    "http": Kind(
        "Your own service, over HTTP",
        needs=("url",),
        takes=("prompt",),
        hint="Where your service takes each turn, as JSON.",
    ),
    "openai_realtime": Kind(
        "Voice: OpenAI Realtime",
        needs=("model",),
        takes=(*MODEL_VOICE, "turn_detection"),
        hint="Leave it empty for OpenAI's own API.",
        has_voice=True,
        address="wss://api.openai.com/v1/realtime",
    ),
    "gpt_live": Kind(
        "Voice: GPT-Live",
        needs=("model", "tool_model"),
        takes=MODEL_VOICE,
        hint="Leave it empty for OpenAI's own API.",
        has_voice=True,
        address="wss://api.openai.com/v1/live/sessions",
    ),
    "gemini_live": Kind(
        "Voice: Gemini Live",
        needs=("model",),
        takes=(*MODEL_VOICE, "thinking_level", "tool_behavior"),
        hint="Leave it empty for Google's own API.",
        has_voice=True,
        address=f"wss://{GEMINI}",
    ),
    "twilio": Kind(
        "Voice: a phone bot, over Twilio Media Streams",
        needs=("url",),
        takes=("usd_per_minute", "greeting_seconds", "parameters"),
        hint="The address in its <Stream>, like wss://bot.example.com/ws. The key is the auth token that it checks.",
        has_voice=True,
    ),
}


def connector_class(name: str) -> type["Endpoint"]:
    return importlib.import_module(f"evaluations.connectors.{name}").CONNECTOR
