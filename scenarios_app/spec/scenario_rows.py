"""Scenarios as flat rows of text: from a spreadsheet, or from Claude."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from scenarios_app.spec.base import BadInput, Path, Problem, Row
from scenarios_app.spec.cells import NO, YES, Habits, read_cell, text_of
from scenarios_app.spec.check_settings import LIST_CONTROLS, controls_of
from scenarios_app.spec.expectations import EARLY_CONFIRMATION
from scenarios_app.spec.fields import TypedField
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
    "caller_says": "The caller's turns, one to a line.",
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
    ("input",): "caller_says",
    ("expected", "tools_required"): "must_call",
    ("expected", "forbidden"): "must_not_call",
    ("expected", "state_changes"): "rows",
    ("expected", "spoken_confirmation", 0, "after_event"): "say_after",
    ("expected", "spoken_confirmation"): "must_say",
    ("expected", "checks"): "checks",
    ("run",): "repeats",
    **{(name,): name for name in ("tags", "backend", "description")},
}
# Possessive, so that a run of spaces is never shared out between its neighbours in every possible way.
_ENTRY = re.compile(r'\s*+([\w-]++)(?:\s*+\(((?:"[^"]*+"|[^")])*)\))?(?:\s*+(?:[;,]|$)|[^\S\n]*+\n)')
_PAIR = re.compile(r'\s*+([\w. -]++)\s*+[=:]\s*+(?:"([^"]*+)"\s*+|((?:[^,;"]|(?<=\d),(?=\d))*))(?:[,;](?!\d)|$)')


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
    return place.replace("_", " ").capitalize()


def draft_of(row: Mapping[str, str], backend: str, today: str) -> Row:
    """The data is always checked: a table must not change in any way that the row does not list."""
    required: list[Row] = [{"name": name, "args": args} for name, args in _entries(row, "must_call")]
    required += [{"name": name, "args": args, "max_calls": 1} for name, args in _entries(row, "must_call_once")]
    forbidden: list[Row] = [{"tool": name, "args_match": args} for name, args in _entries(row, "must_not_call")]
    forbidden += [{"say": word} for word in _listed(row.get("must_not_say", ""))]
    changes: dict[str, dict[str, list[Row]]] = {}
    for kind in ("added", "changed", "removed"):
        for table, values in _entries(row, f"rows_{kind}"):
            changes.setdefault(table, {}).setdefault(kind, []).append(values)
    words = [_alternatives(word) for word in _listed(row.get("must_say", ""))]
    checks = [_check(kind.lower(), settings) for kind, settings in _entries(row, "checks")]
    if not (required or forbidden or changes or words or checks):
        raise BadInput("There is nothing to check. Fill in a call, a row, something to say or a check.")
    if (waits := row.get("confirm_after_write", "").lower() or "yes") not in (*YES, *NO):
        raise BadInput("Confirm after write: write yes or no.")
    if waits in YES:
        forbidden.append({"rule": EARLY_CONFIRMATION})
    after = row.get("say_after", "").removesuffix(".success")
    confirmation = {"must_mention": words, "after_event": f"{after}.success" if after else ""}
    return {
        "id": row.get("name", ""),
        "description": row.get("description", ""),
        "backend": row.get("backend") or backend,
        "tags": _listed(row.get("tags", "")),
        "input": {
            "turns": [line for line in row.get("caller_says", "").splitlines() if line.strip()],
            "disfluency": _listed(row.get("disfluencies", "")),
            "context": {"today": row.get("today") or today},
        },
        "expected": {
            "tools_required": required,
            "forbidden": forbidden,
            "state_changes": changes,
            "spoken_confirmation": [confirmation] if words or after else [],
            "checks": checks,
        },
        "run": {"repeats": row.get("repeats", "")},
    }


def _check(kind: str, settings: Row) -> Row:
    check: Row = {}
    controls = controls_of(kind)
    for name, value in settings.items():
        outer, _, inner = name.partition(".")
        control = controls.get(name)
        text = "|".join(value["$one_of"]) if isinstance(value, dict) else value
        if inner:
            if not isinstance(check.setdefault(outer, {}), dict):
                raise BadInput(f"Checks: {kind} has both {outer} and {name}. Remove one.")
            check[outer][inner] = value
        elif control == "phrases":
            check[name] = [_alternatives(part) for part in _listed(text)]
        elif control in LIST_CONTROLS:
            check[name] = _listed(text.replace("|", "\n"))
        else:
            check[name] = value if control == "words" else text
    return check | {"kind": kind}


def _listed(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"[;\n]|(?<!\d),|,(?!\d{3}\b)", text) if part.strip()]


def _alternatives(text: str) -> Any:
    return {"$one_of": [part.strip() for part in text.split("|")]} if "|" in text else text


def _entries(row: Mapping[str, str], column: str) -> Iterator[tuple[str, Row]]:
    text = row.get(column, "").replace("“", '"').replace("”", '"').strip()
    for entry in _pieces(_ENTRY, text, column):
        pairs = _pieces(_PAIR, (entry[2] or "").strip(), column)
        yield (
            entry[1],
            {
                pair[1].strip().replace(" ", "_"): _alternatives(pair[3].strip()) if pair[2] is None else pair[2]
                for pair in pairs
            },
        )


def _pieces(pattern: re.Pattern[str], text: str, column: str) -> Iterator[re.Match[str]]:
    position = 0
    while position < len(text):
        if not (piece := pattern.match(text, position, position + 2000)):
            label = column.replace("_", " ").capitalize()
            raise BadInput(
                f'{label}: "{text[position:][:60]}" cannot be read. Write it like book(name=Rivera, size=7).'
            )
        yield piece
        position = piece.end()
