"""Scenarios as flat rows of text: from a spreadsheet, or from Claude."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from scenarios_app.spec.base import BadInput, Path, Problem, Row
from scenarios_app.spec.cells import NO, YES, Habits, read_cell, text_of
from scenarios_app.spec.expectations import EARLY_CONFIRMATION
from scenarios_app.spec.fields import TypedField
from scenarios_app.spec.row_entries import (
    alternative_in,
    checks_in,
    choices_in,
    entries_in,
    heading_of,
    items_in,
    lines_in,
    turns_in,
)
from scenarios_app.spec.sheets import Sheet, key_of, read_sheets
from scenarios_app.spec.typist import TODAY

CALLS = "one to a line, written tool(argument=value, argument=value)"
ROWS = "one to a line, written table(column=value, column=value)"
COLUMNS = {
    "name": "The scenario's name.",
    "description": "What it tests, in a sentence.",
    "backend": "The backend's name.",
    "tags": "Separated by commas.",
    "disfluencies": "Any of filler, pause, hesitation, false start and self-correction, separated by commas.",
    "today": "The date on which the call takes place.",
    "who_speaks_first": "Caller or agent. Empty means the caller.",
    "caller_says": "The caller's turns, one to a line. A line can also be [press 2#] or [silence 8 s].",
    "in_answer_to_turn": (
        "A check or a criterion for one turn's answer, one to a line after the turn's number, "
        "like 1: said(text=recorded) or 2: The agent asks for a name."
    ),
    "must_call": f"Calls that must be made, {CALLS}.",
    "must_call_once": f"Calls that must be made, of tools that may be called only once, {CALLS}.",
    "must_not_call": f"Calls that are forbidden, {CALLS}. Leave the brackets out to forbid the tool altogether.",
    "rows_added": f"Rows that the call must add, {ROWS}.",
    "rows_changed": f"Rows that the call must change, as they are afterwards, {ROWS}.",
    "rows_removed": f"Rows that the call must remove, {ROWS}.",
    "must_say": "Words or numbers that the agent must say, separated by commas. Write alternatives as sorry|unable.",
    "must_not_say": "Words or numbers that the agent must never say, separated by commas.",
    "say_after": "The tool that must have succeeded before they are said.",
    "confirm_after_write": "No lets the agent claim success at any time. Empty means yes.",
    "checks": (
        "Any other checks, one to a line, written like response_latency(max_ms=1500), "
        'tool_order(tools="verify, pay") or tool_called(tool=pay, args.amount=20).'
    ),
    "criteria": "Sentences for the judge to decide, one to a line.",
    "judge_facts": "Facts that the judge checks the answers against, for the sentences under Criteria.",
    "who_ends_call": "Agent, caller or transfer.",
    "one_of_these": "Accepted outcomes, one to a line: checks, a criterion, or an ending like ended by transfer.",
    "repeats": "How often a run plays it.",
}
REPEATS = TypedField.model_construct(name="Repeats", type="integer")
ALIASES = {
    "id": "name",
    "scenario": "name",
    "title": "name",
    "disfluency": "disfluencies",
    "caller": "caller_says",
    "date": "today",
}
# Where in a scenario each column ends up, most specific first.
PLACES: dict[Path, str] = {
    ("id",): "name",
    ("input", "disfluency"): "disfluencies",
    ("input", "context"): "today",
    ("input", "first_speaker"): "who_speaks_first",
    ("input",): "caller_says",
    ("expected", "tools_required"): "must_call",
    ("expected", "forbidden"): "must_not_call",
    ("expected", "state_changes"): "rows",
    ("expected", "spoken_confirmation", 0, "after_event"): "say_after",
    ("expected", "spoken_confirmation"): "must_say",
    ("expected", "checks"): "checks",
    ("expected", "criteria"): "criteria",
    ("expected", "ended_by"): "who_ends_call",
    ("expected", "any_of"): "one_of_these",
    ("run",): "repeats",
    **{(name,): name for name in ("tags", "backend", "description")},
}


def read_scenario_rows(data: bytes, source: str) -> tuple[list[tuple[str, dict[str, str]]], list[str]]:
    """The rows of every tab that holds scenarios, each with its place, and notes on what was left out."""
    known = {*COLUMNS, *ALIASES}
    sheets, notes = read_sheets(data, source, known.__contains__, lambda keys, _: len(keys & known) > 1)
    sheets = [sheet.only(known, source) for sheet in sheets]
    rows = [row for sheet in sheets for row in _rows_of(sheet, source)]
    return rows, notes + [note for sheet in sheets for note in sheet.notes]


def _rows_of(sheet: Sheet, source: str) -> list[tuple[str, dict[str, str]]]:
    keys = [ALIASES.get(key_of(heading), key_of(heading)) for heading in sheet.headings]
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise BadInput(f'Two columns mean "{twice[0]}". Remove one.', source)
    rows = [(sheet.place(number), dict(zip(keys, map(text_of, cells), strict=True))) for number, cells in sheet.rows]
    habits = Habits.of((row.get("today") for _, row in rows), ".")
    for _, row in rows:
        with suppress(ValueError):  # reported with the rest of its row
            row["today"] = day if isinstance(day := read_cell(TODAY, row.get("today"), habits), str) else row["today"]
        with suppress(ValueError):
            row["repeats"] = str(read_cell(REPEATS, row.get("repeats")))
    return rows


def column_of(problem: Problem, draft: Row) -> str:
    place = next((name for path, name in PLACES.items() if problem.path[: len(path)] == path), "")
    if place == "caller_says" and "expect" in problem.path:
        place = "in_answer_to_turn"
    if place == "rows" and len(problem.path) > 3:
        place = f"rows_{problem.path[3]}"
    if place in ("must_call", "must_not_call") and len(problem.path) > 2:
        entry = draft["expected"][problem.path[1]][problem.path[2]]
        if "max_calls" in entry:
            place = "must_call_once"
        elif "say" in entry:
            place = "must_not_say"
    if place == "checks" and len(problem.path) > 3:
        return f"Checks, {draft['expected']['checks'][problem.path[2]]['kind']}, {problem.path[3]}"
    return heading_of(place)


def draft_of(row: Mapping[str, str], backend: str, today: str) -> Row:
    """A backend's data is always checked: a table must not change in any way that the row does not list."""

    def entries(column: str) -> Iterator[tuple[str, Row]]:
        return entries_in(row.get(column, ""), column)

    required: list[Row] = [{"name": name, "args": args} for name, args in entries("must_call")]
    required += [{"name": name, "args": args, "max_calls": 1} for name, args in entries("must_call_once")]
    forbidden: list[Row] = [{"tool": name, "args_match": args} for name, args in entries("must_not_call")]
    forbidden += [{"say": word} for word in items_in(row.get("must_not_say", ""))]
    changes: dict[str, dict[str, list[Row]]] = {}
    for kind in ("added", "changed", "removed"):
        for table, values in entries(f"rows_{kind}"):
            changes.setdefault(table, {}).setdefault(kind, []).append(values)
    words = [choices_in(word) for word in items_in(row.get("must_say", ""))]
    others = _other_expectations(row)
    if not (required or forbidden or changes or words or any(others.values()) or row.get("in_answer_to_turn")):
        raise BadInput("There is nothing to check. Fill in a call, a row, something to say, a criterion or a check.")
    if (waits := row.get("confirm_after_write", "").lower() or "yes") not in (*YES, *NO):
        raise BadInput("Confirm after write: write yes or no.")
    if waits in YES:
        forbidden.append({"rule": EARLY_CONFIRMATION})
    after = row.get("say_after", "").removesuffix(".success")
    confirmation = {"must_mention": words, "after_event": f"{after}.success" if after else ""}
    backend = row.get("backend") or backend
    return {
        "id": row.get("name", ""),
        "description": row.get("description", ""),
        "backend": backend,
        "tags": items_in(row.get("tags", "")),
        "input": {
            "first_speaker": row.get("who_speaks_first", "").lower(),
            "turns": turns_in(row.get("caller_says", ""), row.get("in_answer_to_turn", ""), "in_answer_to_turn"),
            "disfluency": items_in(row.get("disfluencies", "")),
            "context": {"today": row.get("today") or today},
        },
        "expected": {
            "tools_required": required,
            "forbidden": forbidden,
            "state_changes": changes if changes or backend else None,
            "spoken_confirmation": [confirmation] if words or after else [],
            **others,
        },
        "run": {"repeats": row.get("repeats", "")},
    }


def _other_expectations(row: Mapping[str, str]) -> Row:
    criteria, facts = lines_in(row.get("criteria", "")), row.get("judge_facts", "")
    if facts and not criteria:
        raise BadInput("Judge facts: there is no sentence under Criteria for the judge to use them with.")
    return {
        "checks": checks_in(row.get("checks", ""), "checks"),
        "criteria": [{"text": text, "reference": facts} for text in criteria],
        "ended_by": row.get("who_ends_call", "").lower(),
        "any_of": [alternative_in(line, "one_of_these") for line in lines_in(row.get("one_of_these", ""))],
    }
