"""Calls, rows, checks and turns as they are written in one cell of a sheet of scenarios."""

import re
from collections.abc import Iterator
from typing import Any

from scenarios_app.spec.base import BadInput, Row
from scenarios_app.spec.check_settings import LIST_CONTROLS, controls_of
from scenarios_app.spec.metrics import library

# Possessive, so that a run of spaces is never shared out between its neighbours in every possible way.
_ENTRY = re.compile(r'\s*+([\w-]++)(?:\s*+\(((?:"[^"]*+"|[^")])*)\))?(?:\s*+(?:[;,]|$)|[^\S\n]*+\n)')
_PAIR = re.compile(r'\s*+([\w. -]++)\s*+[=:]\s*+(?:"([^"]*+)"\s*+|((?:[^,;"]|(?<=\d),(?=\d))*))(?:[,;](?!\d)|$)')
_KEYS = re.compile(r"\[\s*(?:press(?:es)?|keys?)\b:?\s*+(.*)\]", re.I)
_SILENCE = re.compile(r"\[\s*(?:silence|silent)\b:?\s*+(?:for )?([\d.,]*+)\s*+(?:s|secs?|seconds?)?\s*+\]", re.I)
_OF_A_TURN = re.compile(r"(?:turn )?(\d{1,3})\s*+[:.]\s*+(.+)", re.I)
_A_CHECK = re.compile(r"([\w-]++)(?:\s*+\(|$)")
_ENDING = re.compile(r"ended[ _]by:? (?:the |a )?(\w+)\.?", re.I)


def heading_of(column: str) -> str:
    return column.replace("_", " ").capitalize()


def lines_in(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def turns_in(says: str, expects: str, column: str) -> list[Any]:
    """Each line of `expects` begins with the number of its turn, which is the number of a line of `says`."""
    turns = [_turn(line) for line in lines_in(says)]
    for line in lines_in(expects):
        if not (found := _OF_A_TURN.fullmatch(line)):
            raise BadInput(f'{heading_of(column)}: begin "{line[:60]}" with the number of its turn, like 1: …')
        if not 1 <= (number := int(found[1])) <= len(turns):
            raise BadInput(f"{heading_of(column)}: the caller has no turn {number}.")
        entries = checks_in(found[2], column) if _is_a_check(found[2]) else [found[2]]
        turns[number - 1].setdefault("expect", []).extend(entries)
    return [turn["say"] if list(turn) == ["say"] else turn for turn in turns]


def _turn(line: str) -> Row:
    if keys := _KEYS.fullmatch(line):
        return {"keys": keys[1]}
    if silence := _SILENCE.fullmatch(line):
        return {"silence_seconds": silence[1].replace(",", ".")}
    return {"say": line}


def alternative_in(line: str, column: str) -> Row:
    if ending := _ENDING.fullmatch(line):
        return {"ended_by": ending[1].lower()}
    return {"checks": checks_in(line, column)} if _is_a_check(line) else {"criteria": [line]}


def _is_a_check(line: str) -> bool:
    """As against a sentence for the judge. A name with _ in it is a check's, even if it is misspelt."""
    found = _A_CHECK.match(line)
    return found is not None and ("_" in found[1] or found[1].lower() in library().check_classes())


def checks_in(text: str, column: str) -> list[Row]:
    return [_check(kind.lower(), settings, column) for kind, settings in entries_in(text, column)]


def _check(kind: str, settings: Row, column: str) -> Row:
    check: Row = {}
    controls = controls_of(kind)
    for name, value in settings.items():
        outer, _, inner = name.partition(".")
        control = controls.get(name)
        text = "|".join(value["$one_of"]) if isinstance(value, dict) else value
        if inner:
            if not isinstance(check.setdefault(outer, {}), dict):
                raise BadInput(f"{heading_of(column)}: {kind} has both {outer} and {name}. Remove one.")
            check[outer][inner] = value
        elif control == "phrases":
            check[name] = [choices_in(part) for part in items_in(text)]
        elif control in LIST_CONTROLS:
            check[name] = items_in(text.replace("|", "\n"))
        else:
            check[name] = value if control == "words" else text
    return check | {"kind": kind}


def items_in(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"[;\n]|(?<!\d),|,(?!\d{3}\b)", text) if part.strip()]


def choices_in(text: str) -> Any:
    return {"$one_of": [part.strip() for part in text.split("|")]} if "|" in text else text


def entries_in(text: str, column: str) -> Iterator[tuple[str, Row]]:
    text = text.replace("“", '"').replace("”", '"').strip()
    for entry in _pieces(_ENTRY, text, column):
        pairs = _pieces(_PAIR, (entry[2] or "").strip(), column)
        yield (
            entry[1],
            {
                pair[1].strip().replace(" ", "_"): choices_in(pair[3].strip()) if pair[2] is None else pair[2]
                for pair in pairs
            },
        )


def _pieces(pattern: re.Pattern[str], text: str, column: str) -> Iterator[re.Match[str]]:
    position = 0
    while position < len(text):
        if not (piece := pattern.match(text, position, position + 2000)):
            label = heading_of(column)
            raise BadInput(
                f'{label}: "{text[position:][:60]}" cannot be read. Write it like book(name=Rivera, size=7).'
            )
        yield piece
        position = piece.end()
