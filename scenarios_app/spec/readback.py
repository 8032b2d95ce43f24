"""A scenario in plain English. Every field shows, so that two versions can be compared by these lines."""

from collections.abc import Iterator
from typing import Any

from scenarios_app.spec.base import Row
from scenarios_app.spec.caller import CallerInput
from scenarios_app.spec.expectations import Expected
from scenarios_app.spec.metrics import AFTERWARDS, MUST, NEVER
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.tools import Trouble
from scenarios_app.spec.values import matcher_of, show, show_fields
from scenarios_app.spec.wording import count, duration, listed, quoted, times

Sections = list[tuple[str, list[str]]]
WHOLE = 20_000


def read_back(scenario: Scenario) -> Sections:
    expected = scenario.expected
    sections = {
        "The call": _caller(scenario.input),
        "The backend": _setup(scenario),
        **{heading: _lines_under(heading, expected) for heading in (MUST, NEVER, AFTERWARDS)},
        "Variations": (f"{number}. {show_fields(row)}" for number, row in enumerate(scenario.variations, 1)),
        "Also": _others(scenario),
    }
    return [(title, lines) for title, found in sections.items() if (lines := list(found))]


def spoken(value: Any) -> str:
    name, setting = matcher_of(value)
    if name == "$one_of":
        return listed([spoken(choice) for choice in setting], "or")
    return f"something {show(value)}" if name == "$pattern" else quoted(show(value))


def trouble(name: str, of: Trouble) -> Iterator[str]:
    if of.delay_ms is not None:
        yield f"{name} takes {duration(of.delay_ms)}."
    if failure := of.failure:
        which = f"on its first {count(failure.first_calls, 'call')}" if failure.first_calls else "every time"
        share = f", with a chance of {failure.percent}%" if failure.percent < 100 else ""
        yield f"{name} fails {which}{share}, saying {quoted(failure.message, WHOLE)}"


def with_fields(fields: Row) -> str:
    return f" with {show_fields(fields)}" if fields else ""


def _caller(caller: CallerInput) -> Iterator[str]:
    if today := caller.today:
        yield f"It is {today:%A} {today.day} {today:%B %Y}."
    if context := {key: value for key, value in caller.context.items() if key != "today"}:
        yield f"The agent is also told: {show_fields(context)}."
    for number, turn in enumerate(caller.script):
        yield f"{'Then they say' if number else 'The caller says'} {quoted(turn.say or '', WHOLE)}"
        if number + 1 in caller.interrupting_turns:
            after = duration(caller.interrupt_after_ms)
            yield f"At the Run stage, turn {number + 1} cuts in {after} into the agent's speech."
    yield from (f"Turn {take.turn} is recorded in {quoted(take.audio, WHOLE)}" for take in caller.recordings)
    for answer in caller.answers:
        topics = listed([quoted(word) for word in answer.if_asked], "or")
        yield f"Asked about {topics}, they say {quoted(answer.say, WHOLE)}"
    if part := caller.simulated_caller:
        yield f"Claude plays the caller for up to {count(part.max_turns, 'turn')}."
        yield f"Its goal is {quoted(part.goal, WHOLE)}"
        if part.persona:
            yield f"Its persona is {quoted(part.persona, WHOLE)}"
        yield from (f"It knows {quoted(fact, WHOLE)}" for fact in part.facts)
    if caller.disfluency:
        yield f"The speech has: {listed([name.replace('_', ' ') for name in caller.disfluency])}."


def _setup(scenario: Scenario) -> Iterator[str]:
    for table, rows in scenario.setup.rows.items():
        yield from (f"{table} starts with a row{with_fields(row)}." for row in rows)
        if not rows:
            yield f"{table} starts empty."
    for name, its_trouble in scenario.setup.tools.items():
        yield from trouble(name, its_trouble)


def _lines_under(heading: str, expected: Expected) -> Iterator[str]:
    for check in expected.all_checks:
        if check.heading == heading:
            first, *others = check.read_back().splitlines()
            yield f"{check.name}: {first}" if check.name else first
            yield from others
            if check.description:
                yield f"That check's description is {quoted(check.description, WHOLE)}"


def _others(scenario: Scenario) -> Iterator[str]:
    yield f"It is called {quoted(scenario.id, WHOLE)}{f' and runs on {scenario.backend}' if scenario.backend else ''}."
    if scenario.description:
        yield f"Its description is {quoted(scenario.description, WHOLE)}"
    yield f"A run repeats it {times(scenario.run.repeats)}, unless told otherwise."
    if scenario.tags:
        yield f"Its tags are {listed(scenario.tags)}."
    if scenario.language != "en":
        yield f"Its language is {scenario.language}."
    rare = {**scenario.phrases.document(), **scenario.timing_anchors.document(), **scenario.cost.document()}
    rare |= scenario.input.model_dump(include={"audio", "audio_source"}, exclude_none=True)
    for name, value in rare.items():
        yield f"{name.replace('_', ' ').capitalize()}: {listed(value) if isinstance(value, list) else value}."
