"""Ways to get many scenarios at once: files and starters. And the way out again."""

import csv
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from pydantic_core import to_json

from evaluations.authoring import transfer
from evaluations.authoring.standings import Standings
from evaluations.authoring.starters import Installed, add_starter, install_starter_agent
from evaluations.connectors.agent import AgentSpec
from evaluations.grading.selftest.mistakes import self_test
from evaluations.jobs import page_tasks
from evaluations.pages.filters import as_id
from evaluations.pages.shared import author_of
from scenarios_app.admin.base import page
from scenarios_app.models import Backend, Scenario, Team
from scenarios_app.spec.base import BadInput, Name, Record, parse
from scenarios_app.spec.bundle import Bundle
from scenarios_app.spec.files import DOCUMENT_LIMIT, json_document
from scenarios_app.spec.readback import read_back
from scenarios_app.spec.scenario_rows import COLUMNS
from scenarios_app.spec.table_files import read_pasted_variations, read_variations
from scenarios_app.spec.wording import count, listed, some_named
from scenarios_app.starters.catalogue import STARTER_SUITES, STARTERS
from scenarios_app.teams import TeamRequest

LIST = "admin:scenarios_app_scenario_changelist"
READ_BACK = 100
EXAMPLE = {
    "name": "Four, no, five",
    "backend": "restaurant",
    "disfluencies": "self-correction",
    "today": "2026-10-13",
    "caller_says": "A table for four, no, five, tomorrow at seven under Okafor.",
    "must_call": "check_availability(date=tomorrow, time=19:00, party_size=5)",
    "must_call_once": "create_reservation(name=Okafor, date=tomorrow, time=19:00, party_size=5)",
    "must_not_call": "create_reservation(party_size=4)",
    "rows_added": "reservations(name=Okafor, date=tomorrow, time=19:00, party_size=5)",
    "must_say": "five, 19:00",
    "say_after": "create_reservation",
}


class Previewed(Record):
    seen: Standings = {}


class Blanks(Record):
    blanks: list[Name]


class TeamForm(forms.Form):
    def __init__(self, team: Team, *args: Any) -> None:
        super().__init__(*args)
        for field in self.fields.values():
            if isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
                field.queryset = field.queryset.filter(team=team, archived=False)


class ImportForm(TeamForm):
    file = forms.FileField(
        widget=forms.FileInput({"accept": ".json,.jsonl,.yaml,.yml,.csv,.tsv,.txt,.xlsx"}),
        help_text="CSV, xlsx, JSON or YAML, up to 20 MB.",
    )
    backend = forms.ModelChoiceField(
        Backend.objects.all(), label="Backend, for scenarios that name none", required=False, empty_label="None"
    )


def scenarios_page(request: TeamRequest, template: str, title: str, **context: Any) -> HttpResponse:
    return page(request, f"authoring/scenarios/{template}", title, [("Scenarios", reverse(LIST))], **context)


def download(bundle: Bundle) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="scenarios.json"'}
    return HttpResponse(to_json(bundle.document(), indent=2), "application/json", headers=headers)


def export_all(request: TeamRequest) -> HttpResponse:
    scenarios = Scenario.objects.filter(team=request.team, archived=False)
    return download(transfer.export(request.team, scenarios, everything=True))


def example_sheet(request: TeamRequest) -> HttpResponse:
    response = HttpResponse(
        content_type="text/csv", headers={"Content-Disposition": 'attachment; filename="scenarios.csv"'}
    )
    headings = [name.replace("_", " ").capitalize() for name in COLUMNS]
    csv.writer(response).writerows([headings, [EXAMPLE.get(name, "") for name in COLUMNS]])
    return response


def import_file(request: TeamRequest) -> HttpResponse:
    form = ImportForm(request.team, request.POST or None, request.FILES or None)
    if form.is_valid():
        file, backend = form.cleaned_data["file"], form.cleaned_data["backend"]
        try:
            if file.size > DOCUMENT_LIMIT:
                raise BadInput("The file is over the limit of 20 MB. Split it.", file.name)
            plan = transfer.plan_file(author_of(request), file.read(), file.name, backend.name if backend else "")
            return preview(request, plan, f"Imported from {file.name}")
        except BadInput as error:
            form.add_error("file", str(error).splitlines())
    columns = {name.replace("_", " ").capitalize(): text for name, text in COLUMNS.items()}
    return scenarios_page(request, "import", "Import", form=form, columns=columns)


def preview(request: TeamRequest, plan: transfer.ImportPlan, note: str, **context: Any) -> HttpResponse:
    backends = {
        row.name: row.current.spec for row in Backend.objects.filter(team=request.team).select_related("current")
    }
    backends |= {entry.name: entry.spec for entry in plan.backends if not entry.problems}
    readable = {
        id(entry): _reviewed(entry.spec, backends) for entry in plan.scenarios[:READ_BACK] if not entry.problems
    }
    entries = [(entry, readable.get(id(entry))) for entry in sorted(plan.entries, key=lambda entry: not entry.problems)]
    seen = to_json({"seen": plan.seen()}).decode()
    sent = {"bundle": to_json(plan.bundle().document()).decode(), "seen": seen, "note": note}
    if plan.agent:
        sent["agent"] = to_json(plan.agent.document()).decode()
    faulty = len(plan.entries) - len(plan.usable)
    return scenarios_page(
        request, "preview", "Preview", plan=plan, entries=entries, faulty=faulty, sent=sent, **context
    )


def _reviewed(spec: Any, backends: dict[str, Any]) -> dict[str, Any]:
    probes = self_test(spec, backends[spec.backend]).probes if spec.backend in backends else []
    return {"sections": read_back(spec), "gaps": [probe for probe in probes if probe.outcome == "failed"]}


def _imported_in_words(done: transfer.Imported) -> str:
    imported = ["1 agent" if done.agents else count(len(done.scenarios), "scenario")]
    if done.backends:
        imported.append(count(len(done.backends), "backend"))
    if done.documents:
        imported.append(count(len(done.documents), "document"))
    sentences = [f"Imported {listed(imported)}."]
    if done.unchanged:
        sentences.append(f"{done.unchanged:,} needed no change.")
    if any(row.is_draft for row in done.scenarios):
        sentences.append("Drafts cannot be run until someone opens and saves them.")
    return " ".join(sentences)


def confirm_import(request: TeamRequest) -> HttpResponse:
    try:
        bundle = parse(Bundle, json_document(request.POST.get("bundle", "").encode(), "The preview"))
        seen = parse(Previewed, json_document(request.POST.get("seen", "{}").encode(), "The preview")).seen
        note = "".join(filter(str.isprintable, request.POST.get("note", "")))[:200]
        sent_agent = request.POST.get("agent", "").encode()
        agent = parse(AgentSpec, json_document(sent_agent, "The preview")) if sent_agent else None
        done = transfer.apply(author_of(request), bundle, seen, note, agent)
    except BadInput as error:
        messages.error(request, f"Nothing was imported. {error}")
        return redirect(LIST)
    page_tasks.kept(request.team).filter(kind="draft", pk=as_id(request.POST.get("task", "0"))).delete()
    messages.success(request, _imported_in_words(done))
    if done.broken:
        mend = "Open them to fix them, or restore the backend's earlier version."
        messages.warning(request, f"These no longer fit their backend: {some_named(done.broken)}. {mend}")
    if done.agents:
        return redirect("admin:evaluations_agent_change", done.agents[0].pk)
    return redirect(LIST)


def upload_rows(request: TeamRequest) -> HttpResponse:
    """Rows for the Variations table, from a file or a paste."""
    try:
        sent = json_document(request.POST.get("blanks", "[]").encode(), "The editor")
        if not (blanks := parse(Blanks, {"blanks": sent}).blanks):
            raise BadInput("Write a blank such as {{size}} in the scenario first.")
        if file := request.FILES.get("file"):
            rows, notes = read_variations(file.read(DOCUMENT_LIMIT + 1), file.name or "", blanks)
        elif (text := request.POST.get("text", "")).strip():
            rows, notes = read_pasted_variations(text, blanks)
        else:
            raise BadInput("Paste some rows, or choose a file.")
    except BadInput as error:
        return JsonResponse({"errors": str(error).splitlines()})
    return JsonResponse({"rows": rows, "notes": notes})


def _report_starter(request: TeamRequest, name: str, done: Installed, has_new_agent: bool) -> None:
    added = {
        f"the suite “{done.suite}”": done.has_new_suite,
        count(len(done.added), "scenario"): bool(done.added),
        f"the backend “{name}”": done.has_new_backend,
        "an agent that has the starter's prompt": has_new_agent,
    }
    if new := [thing for thing, is_new in added.items() if is_new]:
        messages.success(request, f"Added {listed(new)}.")
    else:
        messages.info(request, "Nothing new was added.")
    notes = []
    if name in STARTERS and not done.has_new_backend:
        notes.append(f"Your team already has a backend called “{name}”, which was kept.")
    reasons = {
        "Kept as your team has them": done.kept,
        "Still archived": done.archived,
        "Left out, since scenarios for another backend have their names": done.taken,
        "Left out, since they do not fit your backend": done.misfitting,
    }
    notes += [f"{reason}: {some_named(names, 3)}." for reason, names in reasons.items() if names]
    if notes:
        messages.warning(request, " ".join(notes))


def starters(request: TeamRequest) -> HttpResponse:
    if (name := request.POST.get("starter")) in STARTER_SUITES:
        try:
            done = add_starter(request.team, name)
        except BadInput as error:
            messages.error(request, f"Nothing was added. {error}")
            return redirect(request.path)
        has_new_agent = name in STARTERS and install_starter_agent(request.team, name)
        _report_starter(request, name, done, has_new_agent)
        return redirect(f"{reverse(LIST)}?suite={done.suite.pk}")
    return scenarios_page(request, "starters", "Starters", starters=STARTER_SUITES.values())
