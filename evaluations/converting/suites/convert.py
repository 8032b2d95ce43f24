"""Other tools' tests, as an export of scenarios."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import PurePath
from types import ModuleType
from typing import Any, NamedTuple

from evaluations.converting.names import UniqueNames, as_label, as_name
from evaluations.converting.parts import Part, not_carried_over
from evaluations.converting.suites import livekit, retell, tau2
from evaluations.converting.suites.cases import MOST_TURNS, Case, tests_in
from evaluations.converting.suites.mocks import mocked_backend
from scenarios_app.spec.authored import Authored
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, Row, parse
from scenarios_app.spec.bundle import MAX_SCENARIOS, Bundle, SuiteEntry
from scenarios_app.spec.limits import check_authored
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.wording import count, quoted, some_named

FORMATS = (tau2, retell, livekit)
UNKNOWN = "This is not a file of LiveKit's scenarios, of Retell's or voicetest's tests, or of tau2's tasks."
LONGEST_DESCRIPTION = 2000
MOST_BACKENDS = 200
_BLANK = re.compile(r"\{\{([^{}\"]{0,100})\}\}")
_SERVES_THE_CALLER = "The agent deals with what the caller asks for, as its instructions say."


class ConvertedSuite(NamedTuple):
    """`notes` list what was left behind or changed."""

    bundle: Bundle
    notes: list[str]

    def document(self) -> Row:
        return {"scenarios": [], "backends": []} | self.bundle.document()


def holds_tests(document: Any) -> bool:
    """Our own scenarios are not, even with a stray key that another tool's have."""
    is_ours = any(each.has("input") for each in tests_in(Part(document), "scenarios"))
    return not is_ours and _format_of(Part(document)) is not None


def convert_suite(files: Sequence[Authored], base: Backend | None = None) -> ConvertedSuite:
    """Each file becomes a suite. A test that mocks tools gets a copy of `base`, which is the agent's backend."""
    export = _Export(base)
    for file in files:
        export.add_file(file)
    if not export.scenarios:
        raise BadInput(" ".join(["No test could be converted.", *export.notes[:3]]), files[0].source)
    bundle = Bundle.model_construct(
        scenarios=export.scenarios, backends=export.backends, suites=export.suites, drafts=export.drafts
    )
    return ConvertedSuite(bundle, export.notes)


def _format_of(document: Part) -> ModuleType | None:
    return next((each for each in FORMATS if each.recognises(document)), None)


class _Export:
    def __init__(self, base: Backend | None) -> None:
        self.base = base
        self.scenarios: list[Scenario] = []
        self.backends: list[Backend] = []
        self.suites: list[SuiteEntry] = []
        self.drafts: list[str] = []
        self.notes: list[str] = []
        self._ids, self._suite_names, self._backend_names = UniqueNames(), UniqueNames(), UniqueNames("{}_{}")

    def add_file(self, file: Authored) -> None:
        document = Part(file.value)
        if not (reader := _format_of(document)):
            raise BadInput(UNKNOWN, file.source)
        cases, title = reader.read(document)
        if len(self.scenarios) + len(cases) > MAX_SCENARIOS:
            raise BadInput(f"That makes more than {MAX_SCENARIOS:,} tests. Convert fewer at once.", file.source)
        title = self._suite_names.give(as_label(title) or as_label(PurePath(file.source).stem) or "Converted")
        members = []
        names_by_note: dict[str, list[str]] = {}
        for number, case in enumerate(cases, 1):
            name = self._ids.give(as_label(case.name) or f"{title[:170]} {number}")
            try:
                self._add_case(case, name)
                members.append(name)
            except BadInput as error:
                self.notes.append(f"{quoted(name)} was left out. {error.problems[0]}")
            for note in dict.fromkeys([*case.notes, *not_carried_over(case.source)]):
                names_by_note.setdefault(note, []).append(name)
        for note, names in names_by_note.items():
            is_in_all = len(names) == len(cases) > 1
            where = f"all {count(len(cases), 'test')} of {quoted(title)}" if is_in_all else some_named(names, 3)
            self.notes.append(f"{note} (in {where})")
        for case in cases:
            case.source.take()
        self.notes += not_carried_over(document)
        self.suites.append(SuiteEntry(name=title, scenarios=members))

    def _add_case(self, case: Case, name: str) -> None:
        if is_draft := not any(case.expected.values()):
            case.expected = {"criteria": [_SERVES_THE_CALLER]}
            case.notes.append("It expects nothing that can be checked here, so it is a draft with a general criterion.")
        document = _scenario_document(case, name)
        backend = self._backend_for(case, name) if case.mocks else None
        if backend:
            document["backend"] = backend.name
        check_authored(document)
        self.scenarios.append(parse(Scenario, document))
        if backend:
            self.backends.append(backend)
        if is_draft:
            self.drafts.append(name)

    def _backend_for(self, case: Case, name: str) -> Backend:
        if len(self.backends) == MOST_BACKENDS:
            raise BadInput(f"At most {MOST_BACKENDS} tests with mocks can be converted at once.")
        if not self.base:
            case.notes.append(
                "Its backend has only the tools that it mocks. Give the agent's backend to keep the rest."
            )
        return mocked_backend(self._backend_names.give(as_name(f"mocks {name}")), case.mocks, self.base)


def _scenario_document(case: Case, name: str) -> Row:
    if len(case.description) > LONGEST_DESCRIPTION:
        case.notes.append(f"Its description was cut to {LONGEST_DESCRIPTION:,} characters.")
    if "today" in case.context and not _is_a_day(case.context["today"]):
        case.context["today_as_written"] = case.context.pop("today")
        case.notes.append("Its variable today is not written like 2026-10-13, so it is now today_as_written.")
    played = {
        "input": {"simulated_caller": case.caller | {"max_turns": MOST_TURNS}, "context": case.context},
        "expected": case.expected,
    }
    if (plain := _without_blanks(played)) != played:
        case.notes.append("A {{variable}} that has no value is now written in square brackets.")
    tags = [label for tag in case.tags if (label := as_label(tag))]
    return {"id": name, "description": case.description[:LONGEST_DESCRIPTION], "tags": tags, **plain}


def _is_a_day(value: Any) -> bool:
    try:
        date.fromisoformat(value)
    except (TypeError, ValueError):
        return False
    return True


def _without_blanks(value: Any) -> Any:
    """A scenario with a blank that nothing fills could not be run."""
    if isinstance(value, dict):
        return {key: _without_blanks(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_without_blanks(part) for part in value]
    return _BLANK.sub(r"[\1]", value) if isinstance(value, str) else value
