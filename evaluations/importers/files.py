"""Reading a call file of any supported format."""

from collections.abc import Iterator
from pathlib import Path as FilePath
from typing import Any

from evaluations.core.call import Call
from evaluations.importers import native, openai_messages
from scenarios_app.spec.base import BadInput, Path, Problem
from scenarios_app.spec.files import MEGABYTE, json_document, read_bytes

CALL_FILE_LIMIT = 512 * MEGABYTE
IMPORTERS = [native, openai_messages]


def read_calls(path: FilePath) -> list[Call]:
    """Calls without an id are named after their file."""
    document = json_document(read_bytes(path, CALL_FILE_LIMIT), str(path))
    try:
        calls = list(_calls(document, ()))
    except BadInput as error:
        raise BadInput(error.problems, str(path)) from None
    if not calls:
        raise BadInput("The file holds no calls.", str(path))
    names = [path.stem[:180]] if len(calls) == 1 else [f"{path.stem[:180]}-{n}" for n in range(1, len(calls) + 1)]
    return [call if call.id else call.model_copy(update={"id": name}) for call, name in zip(calls, names, strict=True)]


def _calls(document: Any, at: Path) -> Iterator[Call]:
    if importer := next((importer for importer in IMPORTERS if importer.recognises(document)), None):
        try:
            yield importer.read(document)
        except BadInput as error:
            raise BadInput([Problem(at + path, message) for path, message in error.problems]) from None
    elif isinstance(document, list) and not at:
        for index, entry in enumerate(document):
            yield from _calls(entry, (index,))
    else:
        raise BadInput([Problem(at, 'This is not a call. Give an object with "events", or OpenAI-style "messages".')])
