"""A scenario in plain English. Every field shows, so that two versions can be compared by these lines."""

from collections.abc import Iterator
from typing import Any

from scenarios_app.spec.base import Row
from scenarios_app.spec.caller import CallerInput
from scenarios_app.spec.expectations import EARLY_CONFIRMATION, Expected, ForbiddenCall, ForbiddenWords, Rule, tool_of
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
        "The agent must": _must(expected),
        "The agent must never": map(_never, expected.forbidden),
        "Afterwards": _afterwards(expected),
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
        share = f", with a chance of {failure.percent}%" * (failure.percent < 100)
        yield f"{name} fails {which}{share}, saying {quoted(failure.message, WHOLE)}"


def _with(fields: Row) -> str:
    return f" with {show_fields(fields)}" if fields else ""


def _caller(caller: CallerInput) -> Iterator[str]:
    if today := caller.today:
        yield f"It is {today:%A} {today.day} {today:%B %Y}."
    if context := {key: value for key, value in caller.context.items() if key != "today"}:
        yield f"The agent is also told: {show_fields(context)}."
    for number, turn in enumerate(caller.script):
        yield f"{'Then they say' if number else 'The caller says'} {quoted(turn, WHOLE)}"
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
        yield from [f"Its persona is {quoted(part.persona, WHOLE)}"] * bool(part.persona)
        yield from (f"It knows {quoted(fact, WHOLE)}" for fact in part.facts)
    if caller.disfluency:
        yield f"The speech has: {listed([name.replace('_', ' ') for name in caller.disfluency])}."


def _setup(scenario: Scenario) -> Iterator[str]:
    for table, rows in scenario.setup.rows.items():
        yield from (f"{table} starts with a row{_with(row)}." for row in rows)
        yield from [f"{table} starts empty."] * (not rows)
    for name, its_trouble in scenario.setup.tools.items():
        yield from trouble(name, its_trouble)


def _must(expected: Expected) -> Iterator[str]:
    for call in expected.tools_required:
        limit = f", and call it at most {times(call.max_calls)}" if call.max_calls else ""
        optional = " (optional: it counts only toward accuracy)" * (not call.mandatory)
        yield f"{'Try to call' if call.may_fail else 'Call'} {call.name}{_with(call.args)}{limit}{optional}."
    for confirmation in expected.spoken_confirmation:
        when = f" after {tool_of(confirmation.after_event)} has succeeded" if confirmation.after_event else ""
        yield f"Say {listed([spoken(value) for value in confirmation.must_mention])}{when}."


def _never(entry: ForbiddenCall | ForbiddenWords | Rule) -> str:
    if isinstance(entry, Rule):
        if entry.noun:
            return f"Create more than one {entry.noun.replace('_', ' ')}."
        if entry.rule == EARLY_CONFIRMATION:
            return f"Say that it is done before {listed(entry.tools, 'or') or 'the write'} has succeeded."
        return f"Use {listed(entry.tools, 'or')} beyond the calls that are required."
    when = f" before {tool_of(entry.before_event)} has succeeded" if entry.before_event else ""
    if isinstance(entry, ForbiddenWords):
        return f"Say {spoken(entry.say)}{when}."
    return f"Call {entry.tool}{_with(entry.args_match)}{when}."


def _afterwards(expected: Expected) -> Iterator[str]:
    for table, rows in (expected.final_state or {}).items():
        yield f"{table} holds exactly {count(len(rows), 'row')}{':' if rows else '.'}"
        yield from (f"a row{_with(row) or ' with any values'}." for row in rows)
    for table, changes in (expected.state_changes or {}).items():
        for verb, rows in (
            ("gained a row", changes.added),
            ("a changed row", changes.changed),
            ("lost a row", changes.removed),
        ):
            yield from (f"{table} has {verb}{_with(row)}." for row in rows)
    if expected.checks_state:
        yield "Nothing else has changed." if expected.final_state or expected.state_changes else "Nothing has changed."


def _others(scenario: Scenario) -> Iterator[str]:
    yield f"It is called {quoted(scenario.id, WHOLE)}{f' and runs on {scenario.backend}' if scenario.backend else ''}."
    yield from [f"Its description is {quoted(scenario.description, WHOLE)}"] * bool(scenario.description)
    yield f"A run repeats it {times(scenario.run.repeats)}, unless told otherwise."
    yield from [f"Its tags are {listed(scenario.tags)}."] * bool(scenario.tags)
    yield from [f"Its language is {scenario.language}."] * (scenario.language != "en")
    rare = {**scenario.phrases.document(), **scenario.timing_anchors.document(), **scenario.cost.document()}
    rare |= scenario.input.model_dump(include={"audio", "audio_source"}, exclude_none=True)
    for name, value in rare.items():
        yield f"{name.replace('_', ' ').capitalize()}: {listed(value) if isinstance(value, list) else value}."
