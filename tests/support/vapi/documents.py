"""Vapi's documents, and checking them against its SDK's types."""

from functools import cache

import vapi
from pydantic import BaseModel, TypeAdapter

from scenarios_app.starters.catalogue import STARTERS

RESTAURANT = STARTERS["restaurant"].backend

# Vapi's manual shows these, and its SDK lacks them.
ONLY_IN_THE_MANUAL = {"websocketCallUrl"}


@cache
def adapter(name):
    return TypeAdapter(getattr(vapi, name))


def checked(name, document):
    """The SDK's models let unknown fields pass, so those are looked for here."""
    pending = [adapter(name).validate_python(document)]
    for value in pending:
        if isinstance(value, BaseModel):
            assert set(value.model_extra or ()) <= ONLY_IN_THE_MANUAL, (type(value), value.model_extra)
            pending += vars(value).values()
        elif isinstance(value, list):
            pending += value
    return document


def stamp(time):
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def saved(its_id, time):
    return {"id": its_id, "orgId": "org_1", "createdAt": stamp(time), "updatedAt": stamp(time)}


def function(name, url=None, **more):
    """It has the arguments of the restaurant's tool of that name, if there is one."""
    schema = RESTAURANT.tool[name].json_schema() if name in RESTAURANT.tool else {}
    properties = {key: {"type": value["type"]} for key, value in schema.get("properties", {}).items()}
    parameters = {"type": "object", "properties": properties, "required": schema.get("required", [])}
    tool = {"type": "function", "function": {"name": name, "description": f"Does {name}.", "parameters": parameters}}
    return tool | ({"server": {"url": url, "headers": {"x-secret": "the-teams-own"}}} if url else {}) | more


def name_of(tool):
    return tool.get("name") or tool.get("function", {}).get("name") or tool["type"]


def entry(role, seconds, began, **fields):
    """One of the messages in a call's record."""
    time = began.timestamp() * 1000 + seconds * 1000
    spoken = {"endTime": time + 900} if role in ("bot", "user") else {}
    return {"role": role, "time": time, "secondsFromStart": seconds, **spoken, **fields}
