"""Reading text, JSON and YAML files, within stated limits."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jiter
from pydantic_core import PydanticSerializationError, to_json

from scenarios_app.spec.base import BadInput
from scenarios_app.spec.limits import MAX_VALUES, TOO_DEEP, check_authored, has_too_many_values

MEGABYTE = 1024 * 1024
DOCUMENT_LIMIT = 20 * MEGABYTE
SCHEMA_KEY = "$schema"
# An escaped backslash and a whole pair are matched only so that they are stepped over.
_SURROGATE_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f][0-9a-f]{2}))", re.IGNORECASE)


def read_bytes(path: Path, limit: int = DOCUMENT_LIMIT) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1) if path.stat().st_size <= limit else None
    except OSError as error:
        raise BadInput(f"The file cannot be read: {error.strerror}. Check the path.", str(path)) from None
    if data is None or len(data) > limit:
        raise BadInput(f"The file is over the limit of {limit // MEGABYTE} MB. Split it.", str(path))
    return data


def as_text(data: bytes, source: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise not_utf8(line, source) from None


def not_utf8(line: int, source: str = "") -> BadInput:
    return BadInput(f'Line {line} is not UTF-8 text. Save the file as UTF-8, which Excel calls "CSV UTF-8".', source)


def json_value(text: str, *, unique_keys: bool = True) -> Any:
    """Raises ValueError. Half an emoji, left where a program cut a text short, becomes the replacement character."""
    if "\\ud" in text or "\\uD" in text:
        text = _SURROGATE_ESCAPE.sub(lambda escape: "\\ufffd" if escape[1] else escape[0], text)
    # A repeated key would silently drop the earlier value, and with it a check.
    return jiter.from_json(text.encode(errors="replace"), allow_inf_nan=False, catch_duplicate_keys=unique_keys)


def json_documents(data: bytes, source: str) -> list[Any]:
    """The one JSON value in a file, or each of them when there is one to a line."""
    text = as_text(data, source)
    if not text.strip():
        raise BadInput("The file is empty.", source)
    try:
        return [json_value(text)]
    except ValueError as error:
        lines = re.split(r"\r\n?|\n", text) if "trailing characters" in str(error) else []
        if not next(filter(None, map(str.strip, lines)), "").endswith(("}", "]")):
            raise not_json(str(error), source) from None
    documents = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                documents.append(json_value(line))
        except ValueError as error:
            raise not_json(str(error).replace("at line 1 ", f"at line {number} "), source) from None
    return documents


def json_document(data: bytes, source: str) -> Any:
    first, *others = json_documents(data, source)
    return [first, *others] if others else first


def as_json(value: Any, source: str) -> bytes:
    """A value from Python, as the file that would hold it."""
    try:
        return to_json(value, fallback=_as_dict)
    except (PydanticSerializationError, TypeError) as error:
        raise BadInput(f"This cannot be written as JSON ({error}).", source) from None


def _as_dict(value: Any) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"it holds a value of type {type(value).__name__}")
    return dict(value)


def authored_json(data: bytes, source: str) -> Any:
    """A scenario, backend, agent or scorecard file, or a request that holds them."""
    with _faults_of(source):
        if has_too_many_values(_authored_text(data)):
            raise BadInput(f"It holds more than {MAX_VALUES:,} values. Split it.")
        return _checked(json_document(data, source))


def authored_yaml(data: bytes, source: str) -> tuple[Any, Mapping[int, Mapping[str | int, int]]]:
    """The same in YAML, with the line of each entry. Several documents are a list."""
    from scenarios_app.spec.yaml_text import yaml_documents  # most commands never need PyYAML

    with _faults_of(source):
        documents, lines = yaml_documents(_authored_text(data))
        if not documents:
            raise BadInput("The file is empty.")
        return _checked(documents if len(documents) > 1 else documents[0]), lines


@contextmanager
def _faults_of(source: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(error.problems, source) from None


def _authored_text(data: bytes) -> str:
    if len(data) > DOCUMENT_LIMIT:
        raise BadInput(f"The file is over the limit of {DOCUMENT_LIMIT // MEGABYTE} MB. Split it.")
    return as_text(data, "")


def _checked(document: Any) -> Any:
    check_authored(document)
    for each in _whole_documents(document):
        if isinstance(each, dict):
            each.pop(SCHEMA_KEY, None)  # it is for editors, and must not make a new version
    return document


def _whole_documents(document: Any) -> Iterable[Any]:
    """The document, and the parts of an export or a request that could each be a file."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else ()
    found = [document, document.get("agent"), document.get("scorecard")]
    for key in ("scenarios", "backends"):
        if isinstance(document.get(key), list):
            found += document[key]
    return found


def read_json(path: Path) -> Any:
    return authored_json(read_bytes(path), str(path))


def not_json(cause: str, source: str = "") -> BadInput:
    if "recursion limit" in cause:
        return BadInput(TOO_DEEP, source)
    mend = "The file looks cut off; save or export it again." if "EOF" in cause else "Fix it there."
    return BadInput(f"This is not valid JSON: {cause}. {mend}", source)
