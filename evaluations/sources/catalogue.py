"""The sources by name. To add one of ours, write its module and give it a line here."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from evaluations.core.plugins import Registry
from evaluations.sources.installed import guarded_sources
from evaluations.sources.source import Source
from evaluations.sources.wrappers import Wrapped, unwrapped

# The first to recognise a document reads it, so one whose keys another format has too comes before that format.
SOURCES: Registry[Source] = Registry(
    "voiceproof.sources",
    {
        "livekit": "evaluations.sources.vendors.livekit:SOURCE",
        "voiceproof": "evaluations.sources.formats.native:SOURCE",
        "vapi": "evaluations.sources.vendors.vapi:SOURCE",
        "retell": "evaluations.sources.vendors.retell:SOURCE",
        "elevenlabs": "evaluations.sources.vendors.elevenlabs:SOURCE",
        "contact_lens": "evaluations.sources.vendors.contact_lens:SOURCE",
        "openai_messages": "evaluations.sources.formats.openai_messages:SOURCE",
    },
)


def source_named(name: str | None) -> Source | None:
    """None for a name that no source has, as when a plug-in has been removed or cannot be loaded."""
    if not name:
        return None
    return SOURCES[name] if name in SOURCES.ours else _installed().get(name)


def all_sources() -> dict[str, Source]:
    return {name: SOURCES[name] for name in SOURCES.ours} | _installed()


def is_vendor(name: str | None) -> bool:
    source = source_named(name)
    return source is not None and source.is_vendor


def vendor_labels() -> list[str]:
    return sorted(source.label for source in all_sources().values() if source.is_vendor)


def is_an_audio_message(body: bytes) -> bool:
    """Told without parsing, since a message's name stands before or after its long recording."""
    ends = body[:200] + body[-200:]
    return any(name in ends for name in _quoted_audio_messages())


def reader_of(document: Any) -> Source | Wrapped | None:
    return _recognising(document) or unwrapped(document, _recognising)


def _recognising(document: Any) -> Source | None:
    for source in _in_order_of_asking():
        if source.recognises(document):
            return source
    return None


def _in_order_of_asking() -> Iterator[Source]:
    """Plug-ins come first, or a format of ours would take any document of theirs that has "events" or "messages"."""
    yield from _installed().values()
    for name in SOURCES.ours:
        yield SOURCES[name]


@cache
def _installed() -> dict[str, Source]:
    return guarded_sources(SOURCES)


@cache
def _quoted_audio_messages() -> list[bytes]:
    return [f'"{name}"'.encode() for source in all_sources().values() for name in source.audio_messages]
