"""A run's results by the kind of caller: its persona and its disfluencies."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from evaluations.core.stages import FLUENT
from evaluations.core.summary import Slice, counts
from scenarios_app.spec.caller import CallerInput
from scenarios_app.spec.personas import PERSONAS, persona_named
from scenarios_app.spec.wording import shortened

NO_PERSONA = "none"
LONGEST_PERSONA = 60
TITLES = {"persona": "persona", "stage": "stage", "condition": "line condition", "disfluency": "disfluency"}


class Played(NamedTuple):
    """The trials of one scenario or variation. `persona` is as `persona_of` gives it."""

    persona: str
    disfluencies: Sequence[str]
    planned: int
    verdicts: Mapping[str, int]


def persona_of(caller: CallerInput) -> str:
    """A name from the library, or the start of the author's own words. Long ones that begin alike stay apart."""
    written = caller.simulated_caller.persona if caller.simulated_caller else ""
    if persona := persona_named(written):
        return persona.name
    words = " ".join(written.replace("\0", " ").split())
    if len(words) <= LONGEST_PERSONA:
        return words or NO_PERSONA
    digest = hashlib.sha256(words.encode()).hexdigest()[:6]
    return f"{shortened(words, LONGEST_PERSONA)} ({digest})"


def by_caller(scenarios: Iterable[Played]) -> list[Slice]:
    """A scenario with two disfluencies counts under both."""
    personas: dict[str, list[Played]] = defaultdict(list)
    disfluencies: dict[str, list[Played]] = defaultdict(list)
    for played in scenarios:
        personas[played.persona].append(played)
        for name in set(played.disfluencies) or {FLUENT}:
            disfluencies[name].append(played)
    return [*_slices("persona", personas), *_slices("disfluency", disfluencies)]


def _slices(by: str, groups: Mapping[str, Sequence[Played]]) -> list[Slice]:
    """One group alone would only repeat the run's own figures."""
    if len(groups) < 2:
        return []
    slices = []
    for name in sorted(groups, key=lambda name: (name in (NO_PERSONA, FLUENT), name)):
        group = groups[name]
        planned = sum(played.planned for played in group)
        verdicts = sum((Counter(played.verdicts) for played in group), Counter[str]())
        slices.append(Slice(by=by, name=name, **dict(counts(planned, verdicts))))
    return slices


def persona_label(name: str) -> str:
    if name == NO_PERSONA:
        return "No persona"
    return PERSONAS[name].label if name in PERSONAS else name


def label_of(part: Slice) -> str:
    if part.by == "persona":
        return persona_label(part.name)
    return part.name.replace("self_", "self-").replace("_", " ").capitalize()


def tables_of(slices: Sequence[Slice]) -> dict[str, list[tuple[str, Slice]]]:
    """Labelled slices, under the title of what they are by."""
    tables = {title: [(label_of(part), part) for part in slices if part.by == by] for by, title in TITLES.items()}
    return {title: rows for title, rows in tables.items() if rows}
