"""The tools of an agent that is hosted elsewhere: those seen in its calls, and what people say that they do."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import jiter

from evaluations.grading.scorecard import Scorecard
from evaluations.models import Agent, AgentTool, Call, CallDocument
from scenarios_app.spec.tools import ToolPurpose

NEWEST_CALLS = 1000
MOST_CHARACTERS = 30_000_000
DOCUMENTS_A_QUERY = 100


class SeenTools(NamedTuple):
    """By name, in how many of the agent's newest `calls` each tool was used."""

    counts: Counter[str]
    calls: int


def seen_tools(agent: Agent) -> SeenTools:
    """Only the newest calls are read, so this takes no longer for an agent with a million."""
    newest = agent.calls.filter(kind=Call.Kind.PRODUCTION).order_by("-started_at", "-pk")
    ids = list(newest.values_list("pk", flat=True)[:NEWEST_CALLS])
    counts: Counter[str] = Counter()
    calls = characters = 0
    for first in range(0, len(ids), DOCUMENTS_A_QUERY):
        documents = CallDocument.objects.filter(pk__in=ids[first : first + DOCUMENTS_A_QUERY])
        for document in documents.values_list("document", flat=True):
            events = jiter.from_json(document.encode()).get("events", [])
            counts.update({event["name"] for event in events if event["type"] == "tool_call"})
            calls, characters = calls + 1, characters + len(document)
        if characters > MOST_CHARACTERS:
            break
    return SeenTools(counts, calls)


def confirmed_tools(agent: Agent) -> dict[str, ToolPurpose]:
    return {row.name: ToolPurpose(effect=row.effect, thing=row.thing) for row in agent.tools.order_by("name")}


def with_confirmed_tools(agent: Agent, card: Scorecard) -> Scorecard:
    """What the scorecard itself says of a tool comes first."""
    tools = confirmed_tools(agent)
    return card.model_copy(update={"tools": tools | card.tools}) if tools else card


def confirm(agent: Agent, purposes: Mapping[str, ToolPurpose | None]) -> None:
    """With None, a tool goes back to being guessed at."""
    for name, purpose in purposes.items():
        if purpose:
            AgentTool.objects.update_or_create(team_id=agent.team_id, agent=agent, name=name, defaults=dict(purpose))
        else:
            agent.tools.filter(name=name).delete()
