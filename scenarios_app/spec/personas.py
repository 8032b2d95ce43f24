"""Difficult callers for the simulated caller to play. A persona changes how it talks, and never its goal or facts."""

import re
from typing import NamedTuple

MANNER_ONLY = (
    "This is only your manner. Your goal and your facts stay as the brief gives them. "
    "Answer what the agent needs to know, and stay on the line until your request has ended."
)


class Persona(NamedTuple):
    """`description` is for people, and `manner` is for the model that plays the part."""

    name: str
    label: str
    description: str
    manner: str


_LIBRARY = (
    Persona(
        "rushed",
        "Rushed",
        "Speaks in fragments, gives several details at once and hurries the agent along.",
        "You have almost no time. Speak in clipped fragments, and give several details in one breath. "
        "Tell the agent to get on with it when it explains or repeats something. "
        "Confirm with a bare word, but still correct a detail that it has wrong.",
    ),
    Persona(
        "confused",
        "Confused",
        "Is vague at first, misunderstands questions and needs things said again.",
        "You are unsure how this works. Describe what you want vaguely at first, in everyday words. "
        "Once or twice, misunderstand a question or ask for it to be put more simply, and then answer it. "
        "You may take a while to find a detail, but the one you give is right. Agree only to what you want.",
    ),
    Persona(
        "rambling",
        "Rambling",
        "Buries each detail in long asides that have nothing to do with the request.",
        "You love to talk, so your turns run to four or five sentences. Wander into asides about the weather, "
        "the neighbours or your day, and put what the agent needs in the middle of them. "
        "An aside never holds another request, or anything that could be taken for a detail of this one.",
    ),
    Persona(
        "angry",
        "Angry",
        "Is curt and sarcastic, complains about the service and resents each question.",
        "You are fed up before the call begins. Be curt and sarcastic, complain about having to ring at all, "
        "and protest at questions before you answer them. Soften a little if the agent is calm and useful. "
        "Use no slurs or threats. Do not ask for a manager, money back or anything else that is not in your goal.",
    ),
    Persona(
        "changing_mind",
        "Changing their mind",
        "Wonders about another choice first, and then settles on what the goal says.",
        "You find it hard to decide. Once in the call, bring up another choice than the one in your brief, "
        "such as another day, amount or item, and say in the same turn that you are not sure and nothing is to be "
        "done yet. In your next turn, drop it plainly and settle on what the brief says. Never order or agree to "
        "the other choice, and never waver about who you are. If your goal holds no choice, "
        "waver about whether to go ahead, and then go ahead.",
    ),
)
PERSONAS = {persona.name: persona for persona in _LIBRARY}


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.casefold()))


_BY_WORDS = {_words(text): persona for persona in _LIBRARY for text in (persona.name, persona.label)}


def persona_named(text: str) -> Persona | None:
    """By its name or its label, however that is spaced or capitalised. None for an author's own description."""
    return _BY_WORDS.get(_words(text))


def instructions_for(text: str) -> str:
    """What the simulated caller's brief says of its persona."""
    persona = persona_named(text)
    return f"{persona.manner} {MANNER_ONLY}" if persona else text
