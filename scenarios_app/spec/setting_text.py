"""Settings as they are typed in a box, and as they are shown there again."""

import json
from typing import Any

from scenarios_app.spec.base import BadInput, Row
from scenarios_app.spec.files import json_document
from scenarios_app.spec.values import as_number, matcher_of


def lines_in(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def words_in(text: str) -> Any:
    """Words, or a matcher that is written as JSON."""
    try:
        return json_document(text.encode(), "") if text.startswith('{"$') else text
    except BadInput:
        return text


def words_text(words: Any) -> str:
    return json.dumps(words, ensure_ascii=False) if isinstance(words, dict) else str(words)


def text_pairs_in(text: str) -> dict[str, str]:
    """Each value stays as it was typed."""
    pairs = {}
    for line in lines_in(text):
        name, equals, value = (part.strip() for part in line.partition("="))
        if not (name and equals):
            raise BadInput(f"“{line}” needs a name, an equals sign and a value.")
        pairs[name] = value
    return pairs


def text_pairs_text(pairs: Row) -> str:
    return "\n".join(f"{name} = {value}" for name, value in pairs.items())


def pairs_in(text: str) -> Row:
    return {name: _read(value) for name, value in text_pairs_in(text).items()}


def pairs_text(pairs: Row) -> str:
    return text_pairs_text({name: _written(value) for name, value in pairs.items()})


def json_in(text: str) -> Any:
    return json_document(text.encode(), text[:40])


def _read(text: str) -> Any:
    if text.startswith(("{", "[", '"')):
        return json_in(text)
    return (
        {"$one_of": [loosely_typed(part.strip()) for part in text.split("|")]} if "|" in text else loosely_typed(text)
    )


def _written(value: Any) -> str:
    name, choices = matcher_of(value)
    text = "|".join(map(str, choices)) if name == "$one_of" else str(value)
    return (
        text if not text.startswith(("{", "[", '"')) and _read(text) == value else json.dumps(value, ensure_ascii=False)
    )


def loosely_typed(value: Any) -> Any:
    """For a value with no declared type: true, false and plain numbers are taken as such."""
    if not isinstance(value, str):
        return value
    if value in ("true", "false"):
        return value == "true"
    number = as_number(value)
    if number is None or len(value) > 15:
        return value
    typed = int(number) if "." not in value else float(number)
    return typed if str(typed) == value else value
