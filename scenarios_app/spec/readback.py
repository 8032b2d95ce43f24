"""A scenario in plain English. Every field shows, so that two versions can be compared by these lines."""

from collections.abc import Iterator
from typing import Any

from scenarios_app.spec.base import Row
from scenarios_app.spec.caller import CallerInput, CallerTurn
from scenarios_app.spec.criteria import Criterion
from scenarios_app.spec.metrics import AFTERWARDS, MUST, NEVER, CheckSpec
from scenarios_app.spec.personas import persona_named
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.tools import Trouble
from scenarios_app.spec.values import matcher_of, show, show_fields
from scenarios_app.spec.wording import count, duration, listed, quoted, times

Sections = list[tuple[str, list[str]]]
WHOLE = 20_000
JUDGED = "The judge must find"
HEADINGS = (MUST, NEVER, AFTERWARDS)


def read_back(scenario: Scenario) -> Sections:
    expected = scenario.expected
    sections = {
        "The call": _caller(scenario.input),
        "The backend": _setup(scenario),
        **{heading: _lines_under(heading, expected.all_checks) for heading in HEADINGS},
        JUDGED: (line for criterion in expected.criteria for line in _criterion(criterion)),
        **{
            f"{'Or else' if number > 1 else 'And either'}, as outcome {number}": _in_sentences(
                each.all_checks, each.criteria
            )
            for number, each in enumerate(expected.any_of, 1)
        },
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
    if caller.first_speaker == "agent":
        yield "The agent speaks first."
    for number, turn in enumerate(caller.script):
        yield _turn(turn, is_first=not number)
        if number + 1 in caller.interrupting_turns:
            after = duration(caller.interrupt_after_ms)
            yield f"At the Run stage, turn {number + 1} cuts in {after} into the agent's speech."
        yield from _in_sentences(turn.checks, turn.criteria, f"In the answer to turn {number + 1}, ")
    yield from (f"Turn {take.turn} is recorded in {quoted(take.audio, WHOLE)}" for take in caller.recordings)
    for answer in caller.answers:
        if topics := listed([quoted(word) for word in answer.if_asked], "or"):
            yield f"Asked about {topics}, they say {quoted(answer.say, WHOLE)}"
        if answer.if_pressed:
            yield f"If the agent presses {answer.if_pressed}, they say {quoted(answer.say, WHOLE)}"
    if part := caller.simulated_caller:
        yield f"A model plays the caller for up to {count(part.max_turns, 'turn')}."
        yield f"Its goal is {quoted(part.goal, WHOLE)}"
        if persona := persona_named(part.persona):
            yield f"Its persona is {quoted(persona.label)}, from the library."
        elif part.persona:
            yield f"Its persona is {quoted(part.persona, WHOLE)}"
        yield from (f"It knows {quoted(fact, WHOLE)}" for fact in part.facts)
    if caller.disfluency:
        yield f"The speech has: {listed([name.replace('_', ' ') for name in caller.disfluency])}."


def _turn(turn: CallerTurn, *, is_first: bool) -> str:
    if turn.keys is not None:
        return f"{'The caller presses' if is_first else 'Then they press'} {turn.keys}."
    if turn.silence_seconds is not None:
        return f"{'The caller stays' if is_first else 'Then they stay'} silent for {turn.silence_seconds:g} s."
    return f"{'The caller says' if is_first else 'Then they say'} {quoted(turn.say or '', WHOLE)}"


def _setup(scenario: Scenario) -> Iterator[str]:
    for table, rows in scenario.setup.rows.items():
        yield from (f"{table} starts with a row{with_fields(row)}." for row in rows)
        if not rows:
            yield f"{table} starts empty."
    for name, its_trouble in scenario.setup.tools.items():
        yield from trouble(name, its_trouble)


def _criterion(criterion: Criterion, lead: str = "") -> Iterator[str]:
    optional = "" if criterion.mandatory else " (optional: it does not decide the verdict)"
    yield f"{lead}{quoted(criterion.text, WHOLE)}{optional}"
    if criterion.reference:
        yield f"For that, the judge is told {quoted(criterion.reference, WHOLE)}"
    if criterion.document_name:
        yield f"For that, the judge reads the document {quoted(criterion.document_name, WHOLE)}."


def _in_sentences(checks: list[CheckSpec], criteria: list[Criterion], lead: str = "") -> Iterator[str]:
    """For expectations that have no headings of their own: each says which it would stand under."""
    for check in checks:
        lines = _lines_under(check.heading, [check]) if check.heading else iter(())
        if first := next(lines, None):
            yield f"{lead}{_begun(check.heading or '', lead)}: {first}"
            yield from lines
    for criterion in criteria:
        yield from _criterion(criterion, f"{lead}{_begun(JUDGED, lead)}: ")


def _begun(words: str, lead: str) -> str:
    return words.lower() if lead else words


def _lines_under(heading: str, checks: list[CheckSpec]) -> Iterator[str]:
    for check in checks:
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
