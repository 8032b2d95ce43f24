"""Findings in words. They say what failure goes with, since counting cannot show a cause."""

from collections.abc import Sequence

from evaluations.core.statistics import Rate
from evaluations.insights.search.shifts import Movement, Shift
from evaluations.insights.search.traits import Kind, Trait
from scenarios_app.spec.wording import listed, percent, quoted

PHRASES: dict[str, str] = {
    Kind.SCENARIO: "the scenario {}",
    Kind.TOPIC: "the topic {}",
    Kind.TAG: "the tag {}",
    Kind.PERSONA: "the persona {}",
    Kind.STAGE: "the stage {}",
    Kind.LINE: "the line condition {}",
    Kind.LANGUAGE: "the language {}",
    Kind.TOOL_TIMEOUT: "a time-out of {}",
    Kind.TOOL_ERROR: "an error from {}",
    Kind.END_REASON: "the end reason {}",
    Kind.TOOL: "use of {}",
}


def named(traits: Sequence[Trait]) -> str:
    return " with ".join(map(_phrase, traits))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def summary(
    traits: Sequence[Trait], rate: Rate, rest: float, sign: Trait | None, growth: Shift | None, *, is_elsewhere: bool
) -> str:
    subject = _subject(traits, growth)
    opening = f"Outside the other findings, {subject}" if is_elsewhere else capital(subject)
    company = f"{_phrase(sign)} and with " if sign else ""
    interval = f"95% interval {_whole(rate.low)} to {_whole(rate.high)}"
    return (
        f"{opening} goes with {company}failure: "
        f"{_whole(rate.value)} of these calls fail ({interval}), against {_whole(rest)} of the rest."
    )


def trend(failing: Shift) -> str:
    verb = "rose" if failing.is_up else "fell"
    return f"The share of them that fail {verb} {_from_to(failing)} around {_day(failing)}."


def worst_parts(parts: Sequence[tuple[Sequence[Trait], float, Trait | None]]) -> str:
    """Each part has its traits, its rate of failure and its sign."""
    phrases = [
        f"for {named(traits)} ({_whole(rate)} fail{f', mostly with {_phrase(sign)}' if sign else ''})"
        for traits, rate, sign in parts
    ]
    return f"It is worst {listed(phrases)}."


def moved(movement: Movement) -> str:
    verb = "rose" if movement.is_up else "fell"
    return (
        f"The pass rate {verb} {_from_to(movement)} around {_day(movement)}: {movement.mix * 100:+.1f} points from a "
        f"change in the mix of calls, and {movement.within * 100:+.1f} from a change within segments."
    )


def _subject(traits: Sequence[Trait], growth: Shift | None) -> str:
    if not growth:
        return named(traits)
    versions = [trait for trait in traits if trait.is_version]
    others = [trait for trait in traits if not trait.is_version]
    if versions and growth.is_up:
        return f"since {named(versions)}, {named(others)}" if others else f"{named(versions)}, new on {_day(growth)},"
    return f"{named(traits)}, {'up' if growth.is_up else 'down'} {_from_to(growth)} of calls since {_day(growth)},"


def _phrase(trait: Trait) -> str:
    if trait.kind == Kind.HOURS:
        return f"calling from {trait.value}"
    if trait.kind in PHRASES:
        return PHRASES[trait.kind].format(quoted(trait.value))
    name = trait.key.removeprefix("vendor_").replace("_", " ")
    return f"{name} {trait.value if trait.is_version else quoted(trait.value)}"


def _from_to(shift: Shift) -> str:
    return f"from {_whole(shift.before)} to {_whole(shift.after)}"


def _day(shift: Shift) -> str:
    return f"{shift.since.day} {shift.since:%b}"


def _whole(share: float | None) -> str:
    """Tenths matter only near none and all."""
    return f"{share:.0%}" if share and 0.02 < share < 0.98 else percent(share)
