"""Scenario files as pytest's tests: one for each scenario or variation."""

import pkgutil
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import click
import pytest

import voiceproof
from evaluations.core.call import CallRecord, KeyPress, SilentTurn, Speech, ToolCall
from portal.cli.documents import read_documents
from portal.cli.options import Share
from scenarios_app.spec.authored import names_a_file, read_authored
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.bundle import bundle_of
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.values import show_fields


class ScenarioCollection:
    """The plug-in proper, which is registered only in a project that names an agent."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._agent = self._name_or_path("agent")
        self.min_pass_rate = self._number("min_pass_rate", Share())
        options = {
            "backend": self._name_or_path("backend"),
            "scorecard": self._name_or_path("scorecard"),
            "repeats": self._number("repeats", click.IntRange(min=1)),
            "concurrency": self._number("concurrency", click.IntRange(min=1)),
        }
        self.options: dict[str, Any] = {name: value for name, value in options.items() if value is not None}

    @cached_property
    def agent(self) -> Any:
        """Imported at the first scenario, when the project's conftest.py has had its say."""
        if not isinstance(self._agent, str):
            return self._agent
        if (root := str(self._config.rootpath)) not in sys.path:
            sys.path.append(root)
        mend = "Name a function, like my_agent:reply, or an agent file."
        try:
            function = pkgutil.resolve_name(self._agent)
        except (ImportError, AttributeError) as error:
            raise BadInput(f"This cannot be imported: {error}. {mend}", self._agent) from None
        if not callable(function):
            raise BadInput(mend, self._agent)
        return function

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if not names_a_file(file_path.name) or file_path.resolve() in (self._agent, *self.options.values()):
            return None
        matches = any(file_path.match(pattern) for pattern in self._config.getini("voiceproof_files"))
        if matches or parent.session.isinitpath(file_path):
            return ScenarioFile.from_parent(parent, path=file_path, collection=self)
        return None

    def _setting(self, name: str) -> tuple[str, Path]:
        """With the folder that a path in it starts from."""
        if given := self._config.getoption(f"voiceproof_{name}"):
            return given, self._config.invocation_params.dir
        folder = self._config.inipath.parent if self._config.inipath else self._config.rootpath
        return self._config.getini(f"voiceproof_{name}"), folder

    def _name_or_path(self, name: str) -> str | Path | None:
        text, folder = self._setting(name)
        return (folder / text).resolve() if names_a_file(text) else text or None

    def _number(self, name: str, kind: click.ParamType) -> Any:
        text, _ = self._setting(name)
        try:
            return kind.convert(text, None, None) if text != "" else None
        except click.BadParameter as error:
            raise pytest.UsageError(f"voiceproof_{name}: {error.message}") from None


class ScenarioFile(pytest.File):
    def __init__(self, *, collection: ScenarioCollection, **node: Any) -> None:
        super().__init__(**node)
        self.collection = collection

    def collect(self) -> Iterator[pytest.Item]:
        try:
            file = read_authored(self.path, "scenario")
            bundle = bundle_of(file)
            documents = read_documents((file, scenario) for scenario in bundle.scenarios)
        except BadInput as error:
            raise self.CollectError(str(error)) from None
        names = set()
        for scenario in bundle.scenarios:
            for variant in scenario.variants:
                if variant.id in names:
                    raise self.CollectError(f'{self.path}: Two scenarios have the id "{variant.id}". Rename one.')
                names.add(variant.id)
                item = ScenarioTest.from_parent(
                    self,
                    name=variant.id,
                    scenario=variant,
                    backends=bundle.backends,
                    documents=documents,
                    collection=self.collection,
                )
                if scenario.id in bundle.drafts:
                    item.add_marker(pytest.mark.skip("This is a draft, which nobody has checked."))
                yield item


class ScenarioTest(pytest.Item):
    def __init__(
        self,
        *,
        scenario: Scenario,
        backends: list[Backend],
        documents: dict[str, str],
        collection: ScenarioCollection,
        **node: Any,
    ) -> None:
        super().__init__(**node)
        self.scenario, self.backends, self.collection = scenario, backends, collection
        self.documents = documents
        self.add_marker("voiceproof")
        self.extra_keyword_matches.update(scenario.tags)

    def runtest(self) -> None:
        bundle = {
            "scenarios": [self.scenario.document()],
            "backends": [each.document() for each in self.backends],
            "documents": [{"name": name, "text": text} for name, text in self.documents.items()],
        }
        report = voiceproof.run(bundle, self.collection.agent, **self.collection.options)
        shown = {"passed"}
        for call, record in zip(report.calls, report.records, strict=True):
            if call.verdict not in shown:
                shown.add(call.verdict)
                self.add_report_section("call", f"first {call.verdict} trial", _conversation(record))
        try:
            report.assert_passed(self.collection.min_pass_rate)
        except AssertionError as error:
            raise ScenarioNotPassed(str(error)) from None

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, ScenarioNotPassed | BadInput):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class ScenarioNotPassed(AssertionError):
    """Unlike an error in the project's own code, this is shown with no traceback."""


def _conversation(record: CallRecord) -> str:
    lines = []
    for event in record.events:
        if isinstance(event, Speech):
            lines.append(f"{event.speaker}: {event.text}")
        elif isinstance(event, KeyPress | SilentTurn):
            lines.append(f"{event.speaker} {event.action}")
        elif isinstance(event, ToolCall):
            lines.append(f"agent calls {event.name}({show_fields(event.args or {})})")
    return "\n".join(lines)
