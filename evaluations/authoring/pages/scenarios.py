"""Scenarios: the list and the editor."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils import timezone
from django.utils.http import urlencode

from evaluations.authoring import authoring, transfer
from evaluations.authoring.pages import scenario_drafts, scenario_files, scenario_forms, scenario_takes
from evaluations.grading.selftest.mistakes import self_test
from evaluations.models import Agent
from evaluations.pages.filters import team_filter
from evaluations.pages.shared import author_of, part
from evaluations.runs import runs
from scenarios_app.admin.base import url_of
from scenarios_app.admin.documents import Archived
from scenarios_app.admin.editor import EditorAdmin
from scenarios_app.models import Backend, Role, Scenario, Suite, Tag
from scenarios_app.spec import scenario
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.drafts import scenario_from
from scenarios_app.spec.readback import Sections, read_back
from scenarios_app.teams import TeamRequest


class Tags(admin.SimpleListFilter):
    title, parameter_name = "tag or disfluency", "tag"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        names = Tag.objects.filter(team=request.team).order_by("name").values_list("name", flat=True).distinct()
        return [(name, name.replace("_", " ")) for name in names]

    def queryset(self, request: Any, queryset: QuerySet[Scenario]) -> QuerySet[Scenario]:
        return (
            queryset.filter(pk__in=Tag.objects.filter(name=self.value()).values("scenario"))
            if self.value()
            else queryset
        )


@admin.register(Scenario)
class ScenarioAdmin(EditorAdmin):
    template = "authoring/scenarios/editor"
    list_display = ["name", "about", "backend_name", "labels", "soundness", "updated_at"]
    list_filter = [team_filter("Suite", Suite, "suites"), Tags, "backend_name", "self_test", "is_draft", Archived]
    list_before_template = "voiceproof/authoring/scenarios/toolbar.html"
    search_fields = ["name", "description"]
    actions = ["run_these", "make_a_suite", "export_these", *EditorAdmin.actions]
    empty_text = (
        "A scenario is what a caller says, and what must be true afterwards. Write one, or begin with a starter."
    )

    def get_queryset(self, request: TeamRequest) -> QuerySet[Scenario]:
        return super().get_queryset(request).prefetch_related("tags")

    @admin.display(description="Description")
    def about(self, row: Scenario) -> str:
        return part("sentence", text=row.description)

    @admin.display(description="Tags")
    def labels(self, row: Scenario) -> str:
        return part("tags", tags=row.tags.all(), draft=row.is_draft)

    @admin.display(description="Self-test", ordering="self_test")
    def soundness(self, row: Scenario) -> str:
        return part("self_test", scenario=row)

    @admin.action(description="Run these", permissions=["change"])
    def run_these(self, request: TeamRequest, rows: QuerySet[Scenario]) -> HttpResponse:
        ticked = urlencode({"scenarios": [row.pk for row in rows]}, doseq=True)
        return redirect(f"{reverse('admin:evaluations_run_add')}?{ticked}")

    @admin.action(description="Make a suite of these", permissions=["change"])
    def make_a_suite(self, request: TeamRequest, rows: QuerySet[Scenario]) -> HttpResponse:
        return redirect(f"{reverse('admin:scenarios_app_suite_add')}?scenarios={','.join(str(row.pk) for row in rows)}")

    @admin.action(description="Export these", permissions=["view"])
    def export_these(self, request: TeamRequest, rows: QuerySet[Scenario]) -> HttpResponse:
        return scenario_files.download(transfer.export(request.team, rows))

    def routes(self) -> list[URLPattern]:
        return [
            self.route("export/", scenario_files.export_all, Role.VIEWER),
            self.route("import/", scenario_files.import_file, Role.AUTHOR, "GET POST"),
            self.route("import/example.csv", scenario_files.example_sheet, Role.VIEWER),
            self.route("import/confirm/", scenario_files.confirm_import, Role.AUTHOR, "POST"),
            self.route("variations/", scenario_files.upload_rows, Role.AUTHOR, "POST"),
            self.route("documents/", scenario_forms.offered_documents, Role.AUTHOR, "POST"),
            self.route("starters/", scenario_files.starters, Role.AUTHOR, "GET POST"),
            self.route("draft/", scenario_drafts.draft, Role.AUTHOR, "GET POST"),
            self.route("<int:pk>/recordings/", scenario_takes.recordings, Role.VIEWER),
            self.route("<int:pk>/recordings/add/", scenario_takes.add_takes, Role.AUTHOR, "POST"),
            self.route("<int:pk>/recordings/<int:take>/", scenario_takes.play_take, Role.VIEWER),
            self.route("<int:pk>/recordings/<int:take>/remove/", scenario_takes.remove_take, Role.AUTHOR, "POST"),
            self.route("<int:pk>/recordings/<int:take>/move/", scenario_takes.move_takes, Role.AUTHOR, "POST"),
            *super().routes(),
        ]

    def describe(self, spec: scenario.Scenario) -> Sections:
        return read_back(spec)

    def read(self, request: TeamRequest, draft: dict[str, Any]) -> scenario.Scenario:
        return scenario_from(draft, authoring.team_backend(request.team, draft.get("backend")))

    def preview(self, request: TeamRequest, draft: dict[str, Any]) -> dict[str, Any]:
        its_backend = authoring.team_backend(request.team, draft.get("backend"))
        spec = scenario_from({**draft, "id": draft.get("id") or "Untitled"}, its_backend)
        tested = self_test(spec, its_backend, request.team.phrases)
        where = tested.scenario if tested.scenario != spec.id else ""
        return {"sections": read_back(spec), "selfTest": {**tested.model_dump(), "variation": where}}

    def store(self, request: TeamRequest, document: Scenario, spec: Any, base: int | None, note: str = "") -> None:
        authoring.save_scenario(author_of(request), document, spec, base, note)
        authoring.record_self_test(document)

    def after_save(self, request: TeamRequest, document: Scenario, extra: dict[str, Any]) -> str:
        if "agent" in extra:
            agents = {str(agent.pk): agent for agent in _runnable_agents(request)}
            if not (agent := agents.get(str(extra["agent"]))) or not (agent.current and document.current):
                raise BadInput("Choose an agent to try it with.")
            request.session["tried_with"] = agent.pk
            interrupts = agent.current.spec.has_voice and document.current.spec.input.interrupting_turns
            stages = ["run"] if interrupts else []
            run = runs.start_run(
                agent.current, [document.current], runs.RunOptions(1, is_try=True, user=request.user, stages=stages)
            )
            return f"{url_of(run)}?tried"
        if document.self_test != Scenario.SelfTest.SOUND:
            messages.warning(request, "Its self-test found a problem. The panel says what it is, and how to fix it.")
        return super().after_save(request, document, extra)

    def editor_data(self, request: TeamRequest, document: Scenario | None) -> dict[str, Any]:
        rows = Backend.objects.filter(team=request.team).select_related("current")
        agents = _runnable_agents(request).select_related("current")
        usable = [row for row in rows if not row.archived or (document and row.name == document.backend_name)]
        return {
            "backends": {row.name: scenario_forms.backend_outline(row.current.spec) for row in usable},
            "checks": scenario_forms.check_forms(),
            "personas": scenario_forms.personas(),
            "documents": scenario_forms.document_names(request.team),
            "promptVariables": scenario_forms.prompt_variables(agents),
            "chosenBackend": request.GET.get("backend", ""),
            "agents": [{"pk": agent.pk, "name": agent.name} for agent in agents],
            "agent": request.session.get("tried_with", ""),
            "today": timezone.localdate().isoformat(),
        }


def _runnable_agents(request: TeamRequest) -> QuerySet[Agent]:
    return Agent.objects.filter(team=request.team, archived=False).exclude(connector="")
