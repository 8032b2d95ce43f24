"""The connectors. Ours have a line here, and other people's come by entry point."""

import importlib
from typing import TYPE_CHECKING

from evaluations.core.plugins import Registry
from scenarios_app.spec.base import BadInput

if TYPE_CHECKING:
    from evaluations.connectors.base import Connector

CONNECTORS: Registry[type["Connector"]] = Registry(
    "voiceproof.connectors",
    {
        "claude": "evaluations.connectors.claude:ClaudeConnector",
        "openai_chat": "evaluations.connectors.openai_chat:ChatConnector",
        "http": "evaluations.connectors.http:HttpConnector",
        "openai_realtime": "evaluations.connectors.openai_realtime:RealtimeConnector",
        "gpt_live": "evaluations.connectors.gpt_live:LiveConnector",
        "gemini_live": "evaluations.connectors.gemini_live:GeminiConnector",
        "twilio": "evaluations.connectors.twilio:TwilioConnector",
        "elevenlabs": "evaluations.connectors.elevenlabs.voice:ElevenLabsVoiceConnector",
        "elevenlabs_text": "evaluations.connectors.elevenlabs.text:ElevenLabsTextConnector",
        "vapi": "evaluations.connectors.vapi.voice:VapiVoiceConnector",
        "vapi_text": "evaluations.connectors.vapi.text:VapiTextConnector",
        "retell": "evaluations.connectors.retell.voice:RetellVoiceConnector",
        "retell_text": "evaluations.connectors.retell.text:RetellTextConnector",
        "webrtc": "evaluations.connectors.webrtc.pipecat:PipecatConnector",
        "sip": "evaluations.connectors.sip.connector:SipConnector",
        "livekit_local_text": "evaluations.connectors.livekit.connectors:ConsoleTextConnector",
        "livekit_local": "evaluations.connectors.livekit.connectors:ConsoleVoiceConnector",
        "livekit_room_text": "evaluations.connectors.livekit.connectors:RoomTextConnector",
        "livekit_room": "evaluations.connectors.livekit.connectors:RoomVoiceConnector",
    },
)


def require_connector(name: str) -> type["Connector"]:
    if not name:
        raise BadInput('This agent has no connector, so it cannot be played. Give it a "connector".')
    if name not in CONNECTORS:
        raise BadInput(
            f'This agent needs the connector "{name}", whose plug-in is not installed. '
            "Install it wherever Voiceproof runs, or choose another connector."
        )
    return CONNECTORS[name]


def find_connector(name: str) -> type["Connector"] | None:
    """For pages, which must open even if an agent's plug-in is missing or broken."""
    try:
        return require_connector(name)
    except BadInput:
        return None


def connector_class(name: str) -> type["Connector"]:
    """The connector, ready to play: the libraries that it needs only for that are imported too."""
    connector = require_connector(name)
    for module in connector.slow_imports:
        try:
            importlib.import_module(module)
        except ImportError as error:
            message = f'The connector "{name}" needs a library that cannot be loaded: {error}.'
            if connector.extra:
                message += f' In Voiceproof\'s folder, run `pip install ".[speech,{connector.extra}]"`, and restart it.'
            raise BadInput(message) from error
    return connector
