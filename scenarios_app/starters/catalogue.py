from dataclasses import dataclass
from pathlib import Path

from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import parse
from scenarios_app.spec.bundle import scenarios_in
from scenarios_app.spec.files import read_json
from scenarios_app.spec.scenario import Scenario


@dataclass(frozen=True)
class Starter:
    folder: Path

    @property
    def backend(self) -> Backend:
        return parse(Backend, read_json(self.folder / "backend.json"))

    @property
    def prompt(self) -> str:
        return (self.folder / "prompt.txt").read_text(encoding="utf-8").strip()

    @property
    def scenarios(self) -> list[Scenario]:
        return scenarios_in(read_json(self.folder / "scenarios.json"), self.folder.name)


STARTERS = {path.parent.name: Starter(path.parent) for path in sorted(Path(__file__).parent.glob("*/backend.json"))}
STARTER_METRICS = Path(__file__).with_name("metrics.json")
