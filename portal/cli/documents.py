"""The documents that scenario files bring with them."""

from collections.abc import Iterable

from scenarios_app.spec.authored import Authored
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.bundle import documents_in
from scenarios_app.spec.documents import LARGEST_FILE, ReferenceText, document_in, documents_named_in, names_a_text_file
from scenarios_app.spec.files import read_bytes
from scenarios_app.spec.scenario import Scenario


def read_documents(scenarios: Iterable[tuple[Authored, Scenario]]) -> dict[str, str]:
    """Texts by name. A criterion's document is one that its file lists, or else a text file beside that file."""
    texts: dict[str, str] = {}
    read: set[tuple[int, str]] = set()
    for file, scenario in scenarios:
        for name in documents_named_in(scenario):
            if (id(file), name) in read:
                continue
            read.add((id(file), name))
            if (found := _document(file, name)) and texts.setdefault(name, found.text) != found.text:
                raise BadInput(f'Two different documents are called "{name}". Rename one.', file.source)
    return texts


def _document(file: Authored, name: str) -> ReferenceText | None:
    if listed := next((each for each in documents_in(file) if each.name == name), None):
        return listed
    path = file.folder / name
    if names_a_text_file(name) and path.is_file():
        return document_in(read_bytes(path, LARGEST_FILE), name)
    return None
