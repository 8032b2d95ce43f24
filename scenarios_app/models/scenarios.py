"""Scenarios, the suites that group them, and the backends that they run on."""

from django.db import models

from scenarios_app.models.documents import Document, Version
from scenarios_app.models.teams import TeamOwned
from scenarios_app.spec import backend, scenario


class Backend(Document):
    current = models.ForeignKey("BackendVersion", models.SET_NULL, null=True, related_name="+")
    description = models.TextField(blank=True)
    table_count = models.PositiveIntegerField("tables", default=0)
    tool_count = models.PositiveIntegerField("tools", default=0)

    @staticmethod
    def addresses_in(spec: backend.Backend) -> list[str]:
        return spec.addresses

    def adopt(self, spec: backend.Backend) -> None:
        self.description = spec.description.replace("\0", "")
        self.table_count, self.tool_count = len(spec.tables), len(spec.tools)


class BackendVersion(Version):
    owner = models.ForeignKey(Backend, models.CASCADE, related_name="versions")
    spec_class = backend.Backend


class Scenario(Document):
    class SelfTest(models.TextChoices):
        SOUND = "sound", "No gaps"
        GAPS = "gaps", "Has gaps"
        IMPOSSIBLE = "impossible", "Cannot be passed"
        NO_BACKEND = "no_backend", "Needs a backend"

    current = models.ForeignKey("ScenarioVersion", models.SET_NULL, null=True, related_name="+")
    description = models.TextField(blank=True)
    backend_name = models.CharField("backend", max_length=64, blank=True)
    self_test = models.CharField("self-test", max_length=12, choices=SelfTest, blank=True)
    is_draft = models.BooleanField("awaits review", default=False)

    @staticmethod
    def name_of(spec: scenario.Scenario) -> str:
        return spec.id

    def adopt(self, spec: scenario.Scenario) -> None:
        self.description, self.backend_name = spec.description.replace("\0", ""), spec.backend or ""
        self.self_test = ""
        self.tags.all().delete()
        names = [*((name, False) for name in spec.tags), *((name, True) for name in spec.input.disfluency)]
        Tag.objects.bulk_create(
            Tag(team_id=self.team_id, scenario=self, name=name, is_disfluency=kind)
            for name, kind in dict.fromkeys(names)
        )


class ScenarioVersion(Version):
    owner = models.ForeignKey(Scenario, models.CASCADE, related_name="versions")
    spec_class = scenario.Scenario


class Tag(TeamOwned):
    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=200)
    is_disfluency = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name.replace("_", " ") if self.is_disfluency else self.name


class Suite(TeamOwned):
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    scenarios = models.ManyToManyField(Scenario, related_name="suites")

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["team", "name"], name="suite_name_is_unique")]

    def __str__(self) -> str:
        return self.name
