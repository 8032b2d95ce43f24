"""Turns under people's own names for the speakers, as subtitles and sheets have them."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import NamedTuple

from evaluations.sources.shared.payloads import left_out, speech
from evaluations.sources.shared.unread import gap
from scenarios_app.spec.base import BadInput, Row

AGENT_WORDS = {"agent", "assistant", "bot", "ai", "voicebot", "chatbot", "rep", "representative"}
CALLER_WORDS = {"caller", "customer", "user", "client", "human", "patient", "guest"}
QUALIFIERS = {"the", "voice", "virtual", "support", "service"}
NOT_SPEAKERS = {"system", "tool", "function", "developer"}
NAMES_SHOWN = 12
PRONOUNS = re.compile(
    r"[(\[]?(?:pronouns: ?)?\b(?:she|he|they|ze|xe|ella|él|elle|il|sie|er)(?: ?/ ?\w+)+[)\]]?", re.IGNORECASE
)
_SOUND = re.compile(r"\[[^\]]*\]|\([^)]*\)|\W*")


class Turn(NamedTuple):
    name: str
    text: str
    start_ms: int | None = None
    end_ms: int | None = None


def folded(name: str) -> str:
    """Someone who adds their pronouns is still the same speaker."""
    plain = PRONOUNS.sub(" ", unicodedata.normalize("NFKC", name)).strip() or name
    return " ".join(plain.casefold().split()).strip(":")


def obvious_role(name: str) -> str | None:
    """For "AI agent", "Caller 2" and "Agent (Sam)", but not for "Ai Tanaka" or "Human agent"."""
    words = set(re.findall(r"[^\W\d_]+", folded(name).partition("(")[0])) - QUALIFIERS
    if words and words <= AGENT_WORDS:
        return "agent"
    return "caller" if words and words <= CALLER_WORDS else None


def named_agents(names: Iterable[str], agent_speaker: str | None) -> set[str]:
    """A name can hold a comma, so the whole is tried before it is taken for a list. "Sam" also finds "Sam (Acme)"."""
    known, given = set(map(folded, names)) - {""}, agent_speaker or ""
    if folded(given) in known:
        return {folded(given)}
    listed = set(map(folded, given.split(","))) - {""}
    return (listed & known) | {name for name in known if re.split(r" ?[(\[|]", name)[0] in listed - known}


def spoken_events(turns: list[Turn], agents: Collection[str]) -> list[Row]:
    """`agents` are those that the user named, from `named_agents`."""
    roles = _roles(list(dict.fromkeys(turn.name for turn in turns if turn.name)), agents)
    events = []
    for name, text, start, end in turns:
        if name in roles:
            events += speech(roles[name], text, start, end)
        elif not name:
            events += unattributed(text, start)
    return events


def left_out_turns(turns: list[Turn], agents: Collection[str]) -> Row:
    """Metadata that counts the rows which neither party spoke."""
    names = (folded(turn.name) for turn in turns)
    others = left_out(name for name in names if name in NOT_SPEAKERS and name not in agents)
    return {"left_out": others} if others else {}


def unattributed(text: str, at_ms: int | None = None) -> list[Row]:
    """Either party may have said it, so it can neither be credited to one nor be forgotten."""
    return [] if _SOUND.fullmatch(text) else [gap("anything", f'The file does not say who said "{text[:300]}".', at_ms)]


def _roles(names: list[str], agents: Collection[str]) -> dict[str, str]:
    names = [name for name in names if folded(name) in agents or folded(name) not in NOT_SPEAKERS]
    if not names:
        raise BadInput(
            "No speakers are named, so the agent's words cannot be told from the caller's. "
            'Name the speaker of each turn, like "Agent" and "Caller".'
        )
    roles = {folded(name): obvious_role(name) for name in names}
    if roles.keys() & set(agents):
        # Between two parties the user's word settles both, even against their names.
        for name, role in roles.items():
            if name in agents:
                roles[name] = "agent"
            elif not role or len(roles) <= 2:
                roles[name] = "caller"
    unknown = [name for name, role in roles.items() if not role]
    if len(unknown) == 1 and (set(roles.values()) == {"agent", None} or (agents and len(roles) == 1)):
        roles[unknown.pop()] = "caller"
    if unknown:
        found = ", ".join(f'"{name[:60]}"' for name in names[:NAMES_SHOWN])
        if len(names) > NAMES_SHOWN:
            found += ", …"
        raise BadInput(f"The speakers are {found}. Say which of them is the agent, with --agent-speaker NAME.")
    return {name: roles[folded(name)] or "" for name in names}
