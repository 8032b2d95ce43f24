"""The documents that scenario files bring with them."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from scenarios_app.spec.authored import Authored
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.bundle import documents_in
from scenarios_app.spec.documents import LARGEST_FILE, document_in, documents_named_in, names_a_text_file
from scenarios_app.spec.files import read_bytes
from scenarios_app.spec.scenario import Scenario


def read_documents(scenarios: Iterable[tuple[Authored, Scenario]]) -> dict[str, str]:
    """Texts by name. A criterion's document is one that its file lists, or else a text file beside that file."""
    texts: dict[str, str] = {}
    for file, pairs in groupby(scenarios, key=lambda pair: pair[0]):
        for name, text in _brought_by(file, documents_named_in(*(scenario for _, scenario in pairs))):
            if texts.setdefault(name, text) != text:
                raise BadInput(f'Two different documents are called "{name}". Rename one.', file.source)
    return texts


def _brought_by(file: Authored, names: list[str]) -> Iterator[tuple[str, str]]:
    listed = {document.name: document.text for document in documents_in(file)}
    for name in names:
        path = file.folder / name
        if name in listed:
            yield name, listed[name]
        elif names_a_text_file(name) and path.is_file():
            yield name, document_in(read_bytes(path, LARGEST_FILE), name).text
