from dataclasses import dataclass
from pathlib import Path

from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import parse
from scenarios_app.spec.bundle import scenarios_in
from scenarios_app.spec.files import read_json
from scenarios_app.spec.scenario import Scenario


@dataclass(frozen=True)
class StarterSuite:
    """Scenarios that need no backend, and so fit any agent."""

    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()

    @property
    def suite_name(self) -> str:
        return f"{self.title} starter"

    @property
    def description(self) -> str:
        return (self.folder / "description.txt").read_text(encoding="utf-8").strip()

    @property
    def scenarios(self) -> list[Scenario]:
        return scenarios_in(read_json(self.folder / "scenarios.json"), self.name)


class Starter(StarterSuite):
    """Scenarios with their own backend, and a prompt for an agent that works with it."""

    @property
    def backend(self) -> Backend:
        return parse(Backend, read_json(self.folder / "backend.json"))

    @property
    def prompt(self) -> str:
        return (self.folder / "prompt.txt").read_text(encoding="utf-8").strip()

    @property
    def description(self) -> str:
        return self.backend.description


_FOLDERS = [path.parent for path in sorted(Path(__file__).parent.glob("*/scenarios.json"))]
STARTERS = {folder.name: Starter(folder) for folder in _FOLDERS if (folder / "backend.json").exists()}
STARTER_SUITES = {folder.name: STARTERS.get(folder.name) or StarterSuite(folder) for folder in _FOLDERS}
STARTER_METRICS = Path(__file__).with_name("metrics.json")
