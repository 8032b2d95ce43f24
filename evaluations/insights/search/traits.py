"""The things that calls have in common, by which they are searched."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from evaluations.core.call import CallRecord
from evaluations.core.identifiers import identifiers_in, leaves
from evaluations.core.timeline import Timeline
from evaluations.core.tool_effects import words_of
from evaluations.language.detection import language_of

MOST_FIELDS = 200
LONGEST_VALUE = 100
LONGEST_ERROR_READ = 500
# A vendor's other fields are its own opinion of the call, which would only repeat the verdict.
VENDORS_FIELDS = {"vendor_agent_id", "vendor_agent_version"}
_TIMED_OUT = re.compile(r"time[sd]?[ _-]?out|deadline[ _]exceeded", re.IGNORECASE)


class Kind(StrEnum):
    """In the order in which they are preferred, where two traits hold the same calls."""

    SCENARIO = "scenario"
    TOPIC = "topic"
    METADATA = "metadata"
    AGENT_VERSION = "agent_version"
    TAG = "tag"
    PERSONA = "persona"
    STAGE = "stage"
    LINE = "line"
    LANGUAGE = "language"
    HOURS = "hours"
    TOOL_TIMEOUT = "tool_timeout"
    TOOL_ERROR = "tool_error"
    END_REASON = "end_reason"
    TOOL = "tool"


# What happens during a call can be the result of its failure, where its circumstances cannot.
MISHAPS = (Kind.TOOL_TIMEOUT, Kind.TOOL_ERROR, Kind.END_REASON)
EVENTS = (*MISHAPS, Kind.TOOL)


class Trait(NamedTuple):
    """Only metadata has a `field`."""

    kind: str
    value: str
    field: str = ""

    @property
    def key(self) -> str:
        return self.field or self.kind

    @property
    def is_event(self) -> bool:
        return self.kind in EVENTS

    @property
    def is_version(self) -> bool:
        return _names_a_version(self.key)


@lru_cache(maxsize=4096)
def _names_a_version(key: str) -> bool:
    return "version" in words_of(key)


def traits_of(call: CallRecord) -> list[Trait]:
    traits = [*_metadata(call), *_tools(call)]
    if call.end_reason:
        traits.append(Trait(Kind.END_REASON, call.end_reason[:LONGEST_VALUE]))
    said = " ".join(speech.text for _, speech in Timeline(call).speech if speech.speaker == "caller")
    if language := language_of(said):
        traits.append(Trait(Kind.LANGUAGE, language))
    return list(dict.fromkeys(traits))


def _metadata(call: CallRecord) -> list[Trait]:
    """What identifies a caller is left out, so that no finding is about one person."""
    personal = {each.field for each in identifiers_in(call) if each.the_callers}
    traits = []
    for field, value in leaves(call.metadata):
        if field in personal or (field.startswith("vendor_") and field not in VENDORS_FIELDS):
            continue
        text = _as_text(value)
        if 0 < len(text) <= LONGEST_VALUE and 0 < len(field) <= LONGEST_VALUE:
            traits.append(Trait(Kind.METADATA, text, field))
    return traits[:MOST_FIELDS]


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


def _tools(call: CallRecord) -> Iterator[Trait]:
    for use in Timeline(call).tools:
        name = use.name[:LONGEST_VALUE]
        yield Trait(Kind.TOOL, name)
        if use.result and use.ok is False:
            yield Trait(Kind.TOOL_ERROR, name)
            if _TIMED_OUT.search(str(use.result.result)[:LONGEST_ERROR_READ]):
                yield Trait(Kind.TOOL_TIMEOUT, name)
