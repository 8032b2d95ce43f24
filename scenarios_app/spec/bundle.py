"""The export file: scenarios with the backends, documents and suites that go with them."""

from typing import Any

from pydantic import Field

from scenarios_app.spec.authored import Authored
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, Label, Spec, parse
from scenarios_app.spec.documents import ReferenceText
from scenarios_app.spec.scenario import Scenario

MAX_SCENARIOS = 5000


class SuiteEntry(Spec):
    name: Label
    description: str = Field("", max_length=20_000, pattern=r"^[^\x00]*$")
    scenarios: list[Label] = []


class Bundle(Spec):
    """`drafts` are the ids of scenarios that await review."""

    backends: list[Backend] = Field([], max_length=200)
    scenarios: list[Scenario] = Field([], max_length=MAX_SCENARIOS)
    documents: list[ReferenceText] = Field([], max_length=1000)
    suites: list[SuiteEntry] = Field([], max_length=1000)
    drafts: list[Label] = []


def parts_of(document: Any) -> tuple[Any, tuple[str, ...] | None]:
    """Any scenario or backend file in a bundle's shape, and the path at which its scenarios really stand."""
    if isinstance(document, list):
        return {"scenarios": document}, ()
    if isinstance(document, dict) and "id" not in document and {"scenarios", "backends", "documents"} & set(document):
        return document, ("scenarios",)
    if isinstance(document, dict) and "expected" not in document and {"tables", "tools"} & set(document):
        return {"backends": [document]}, None
    return {"scenarios": [document]}, None


def bundle_in(document: Any, source: str) -> Bundle:
    """A file holds one scenario, a list of them, one backend, or a bundle."""
    shaped, at = parts_of(document)
    try:
        return parse(Bundle, shaped, source)
    except BadInput as error:
        added = 2 if at is None else 1 - len(at)
        raise BadInput([problem._replace(path=problem.path[added:]) for problem in error.problems], source) from None


def bundle_of(file: Authored) -> Bundle:
    with file.naming_lines():
        return bundle_in(file.value, file.source)


def documents_in(file: Authored) -> list[ReferenceText]:
    return parse(Bundle, {"documents": parts_of(file.value)[0].get("documents", [])}, file.source).documents


def scenarios_in(document: Any, source: str) -> list[Scenario]:
    if not (scenarios := bundle_in(document, source).scenarios):
        raise BadInput("The file holds no scenarios.", source)
    return scenarios
