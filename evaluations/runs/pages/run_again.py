"""Run again: the start form as an earlier run had it, and what has changed since."""

from dataclasses import replace
from typing import Any

from evaluations.core.comparison import some_of
from evaluations.models import Run
from evaluations.runs import runs
from evaluations.scoring import scorecards
from scenarios_app.models import ScenarioVersion


class Again:
    def __init__(self, run: Run) -> None:
        self.run, self._agent = run, run.agent_version.owner
        items = run.items.select_related("scenario_version__owner", "backend_version__owner")
        self._items = list(items.defer("scenario_version__document", "backend_version__document"))
        self._scenarios = {item.scenario_version.owner_id: item.scenario_version.owner for item in self._items}

    def initial(self) -> dict[str, Any]:
        run = self.run
        repeats = {item.planned // run.settings_a_repeat for item in self._items}
        return {
            "agent": self._agent.pk,
            "suite": run.suite_id,
            "scenarios": [] if run.suite_id else list(self._scenarios),
            "repeats": repeats.pop() if len(repeats) == 1 else None,
            "concurrency": run.concurrency,
            "stages": run.stages or ["crawl"],
            "conditions": run.conditions or ["clean"],
            "scored": bool(run.scorecard_id),
            "stop_early": run.stop_minimum is not None or run.stop_on_regression,
            "minimum_percent": None if run.stop_minimum is None else f"{run.stop_minimum * 100:g}",
            "cap_usd": run.cap_usd and f"{run.cap_usd.normalize():f}",
        }

    def with_title(self, options: runs.RunOptions, versions: list[ScenarioVersion]) -> runs.RunOptions:
        """The title is kept for as long as it names the same test."""
        chosen = {version.owner_id for version in versions}
        same_suite = options.suite and options.suite == self.run.suite and versions == runs.versions_in(options.suite)
        same_scenarios = options.suite == self.run.suite and chosen == self._scenarios.keys()
        return replace(options, title=self.run.title) if same_suite or same_scenarios else options

    def changes(self) -> list[str]:
        if self.run.suite:
            playable = {version.owner_id: version.spec.id for version in runs.versions_in(self.run.suite)}
        else:
            playable = {pk: row.name for pk, row in self._scenarios.items() if not (row.archived or row.is_draft)}
        used: list[Any] = [
            self.run.agent_version,
            *(item.backend_version for item in self._items if item.backend_version),
        ]
        used += [item.scenario_version for item in self._items if item.scenario_version.owner_id in playable]
        names = {
            "Left out, as archived, a draft or no longer in the suite": [
                row.name for pk, row in self._scenarios.items() if pk not in playable
            ],
            "New in the suite": [name for pk, name in playable.items() if pk not in self._scenarios],
            "Played in the current version, which is not the one that it used": [
                version.owner.name for version in used if version.owner.current_id != version.pk
            ],
            "Its agent is archived, so choose another": [self._agent.name] if self._agent.archived else [],
        }
        changes = [f"{what}: {some_of(sorted(set(which)))}." for what, which in names.items() if which]
        card = scorecards.scorecard_of(self._agent)
        if self.run.scorecard and card and card != self.run.scorecard.spec:
            changes.append("It is scored with the agent's current scorecard, which is not the one that it used.")
        return changes
