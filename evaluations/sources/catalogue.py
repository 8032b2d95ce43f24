"""The JSON formats. To add one, write its module, with `recognises` and `read`, and give it a line here."""

from functools import cache
from importlib import import_module
from typing import Any

from evaluations.sources.wrappers import unwrapped

# The first to recognise a document reads it. LiveKit has "events" too, and several vendors have roles or "messages".
# A vendor is named here. It gives every call an id of its own, where in a written file "call-1" can be many calls.
FORMATS = {
    "livekit": "LiveKit",
    "native": None,
    "vapi": "Vapi",
    "retell": "Retell",
    "elevenlabs": "ElevenLabs",
    "contact_lens": "Contact Lens",
    "openai_messages": None,
}
VENDORS = {name: label for name, label in FORMATS.items() if label}


def importer_of(document: Any) -> Any:
    return _recognising(document) or unwrapped(document, _recognising)


def _recognising(document: Any) -> Any:
    return next((importer for importer in map(_module, FORMATS) if importer.recognises(document)), None)


@cache
def _module(name: str) -> Any:
    """Loaded when first asked, so that each new format does not slow the start of every command."""
    return import_module(f"evaluations.sources.{'vendors' if name in VENDORS else 'formats'}.{name}")
