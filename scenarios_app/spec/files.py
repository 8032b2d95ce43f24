"""Reading JSON files, within stated limits."""

from pathlib import Path
from typing import Any

import jiter

from scenarios_app.spec.base import BadInput

MEGABYTE = 1024 * 1024
DOCUMENT_LIMIT = 20 * MEGABYTE
NESTING_LIMIT = 200  # jiter's own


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
        raise BadInput(f"Line {line} is not UTF-8 text. Save the file as UTF-8.", source) from None


def json_documents(data: bytes, source: str) -> list[Any]:
    """The one JSON value in a file, or each of them when there is one to a line."""
    data = as_text(data, source).encode()
    if not data.strip():
        raise BadInput("The file is empty.", source)
    try:
        return [_loads(data)]
    except ValueError as error:
        lines = [(number, line) for number, line in enumerate(data.splitlines(), 1) if line.strip()]
        if "trailing characters" not in str(error) or not lines[0][1].rstrip().endswith((b"}", b"]")):
            raise _not_json(str(error), source) from None
    documents = []
    for number, line in lines:
        try:
            documents.append(_loads(line))
        except ValueError as error:
            raise _not_json(str(error).replace("at line 1 ", f"at line {number} "), source) from None
    return documents


def json_document(data: bytes, source: str) -> Any:
    first, *others = json_documents(data, source)
    return [first, *others] if others else first


def read_json(path: Path) -> Any:
    return json_document(read_bytes(path), str(path))


def _loads(data: bytes) -> Any:
    # A repeated key would silently drop the earlier value, and with it a check.
    return jiter.from_json(data, allow_inf_nan=False, catch_duplicate_keys=True)


def _not_json(cause: str, source: str) -> BadInput:
    if "recursion limit" in cause:
        return BadInput(f"The JSON is nested more than {NESTING_LIMIT} levels deep. Flatten it.", source)
    mend = "The file looks cut off; save or export it again." if "EOF" in cause else "Mend it there."
    return BadInput(f"This is not valid JSON: {cause}. {mend}", source)
