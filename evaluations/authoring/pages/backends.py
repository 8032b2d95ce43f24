"""Backends: the list and the editor."""

from typing import Any

from django.contrib import admin, messages
from django.http import HttpResponse, JsonResponse
from django.urls import URLPattern
from pydantic_core import to_json

from evaluations.authoring import authoring
from evaluations.grading.tool_definitions import tools_from
from evaluations.jobs import page_tasks
from evaluations.jobs.page_tasks import Progress
from evaluations.pages import tasks
from evaluations.pages.shared import author_of, part
from evaluations.runs import tool_try
from scenarios_app import vault
from scenarios_app.admin.documents import Archived
from scenarios_app.admin.editor import EditorAdmin, refusal, submission_in
from scenarios_app.models import Backend, Role
from scenarios_app.spec import backend
from scenarios_app.spec.backend_drafts import backend_from
from scenarios_app.spec.backend_readback import COMPARISONS, TYPE_NAMES, read_back
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.files import DOCUMENT_LIMIT, authored_json, json_document
from scenarios_app.spec.readback import Sections
from scenarios_app.spec.table_files import read_table
from scenarios_app.spec.wording import some_named
from scenarios_app.teams import TeamRequest


@admin.register(Backend)
class BackendAdmin(EditorAdmin):
    template = "authoring/backends/editor"
    list_display = ["name", "about", "table_count", "tool_count", "updated_at"]
    list_filter = [Archived]
    empty_text = "A backend is the tables and tools that an agent works with. Every trial gets a fresh copy of it."

    @admin.display(description="Description")
    def about(self, row: Backend) -> str:
        return part("sentence", text=row.description)

    def routes(self) -> list[URLPattern]:
        return [
            self.route("rows/", self.upload_rows, Role.AUTHOR, "POST"),
            self.route("definitions/", self.read_definitions, Role.AUTHOR, "POST"),
            self.route("try/", self.try_tool, Role.AUTHOR, "GET POST"),
            *super().routes(),
        ]

    def describe(self, spec: backend.Backend) -> Sections:
        return read_back(spec)

    def read(self, request: TeamRequest, draft: dict[str, Any]) -> backend.Backend:
        return backend_from(draft)

    def preview(self, request: TeamRequest, draft: dict[str, Any]) -> dict[str, Any]:
        spec = _named(draft)
        return {"sections": read_back(spec, most_rows=0), "audiences": spec.audiences}

    def store(self, request: TeamRequest, document: Backend, spec: Any, base: int | None, note: str = "") -> None:
        authoring.save_backend(author_of(request), document, spec, base, note)

    def after_save(self, request: TeamRequest, document: Backend, extra: dict[str, Any]) -> str:
        assert document.current
        authoring.set_secrets(author_of(request), document, _secrets(extra, document.current.spec))
        if broken := authoring.scenarios_that_misfit(request.team, document.current.spec):
            names = some_named(broken)
            messages.warning(
                request,
                f"These scenarios use something that this backend no longer has: {names}. Open them to fix them, or "
                "restore the earlier version.",
            )
        return super().after_save(request, document, extra)

    def editor_data(self, request: TeamRequest, document: Backend | None) -> dict[str, Any]:
        stored_keys = vault.audiences(document) if document else []
        return {"types": TYPE_NAMES, "comparisons": COMPARISONS, "storedKeys": stored_keys}

    def upload_rows(self, request: TeamRequest) -> HttpResponse:
        try:
            if not (file := request.FILES.get("file")):
                raise BadInput("Choose a file.")
            sent = json_document(request.POST.get("columns", "[]").encode(), "The editor")
            columns = (
                parse(backend.Table, {"name": "upload", "columns": sent}, "Finish the columns first").columns
                if sent
                else []
            )
            columns, rows, notes = read_table(file.read(DOCUMENT_LIMIT + 1), file.name or "", columns)
        except BadInput as error:
            return JsonResponse({"errors": str(error).splitlines()})
        return JsonResponse(
            {"columns": [column.model_dump(exclude_none=True) for column in columns], "rows": rows, "notes": notes}
        )

    def read_definitions(self, request: TeamRequest) -> HttpResponse:
        try:
            tools, notes = tools_from(authored_json(request.body, "What was pasted"))
        except BadInput as error:
            return JsonResponse({"errors": str(error).splitlines()})
        return JsonResponse({"tools": [tool.document() for tool in tools], "notes": notes})

    def try_tool(self, request: TeamRequest) -> HttpResponse:
        """A tool that calls another system is tried by a worker."""
        if request.method == "GET":
            return _tried_by_a_worker(tasks.named_in(request, "tool_try"))
        try:
            sent = submission_in(request)
            document = self.row(request, sent.pk) if sent.pk else Backend(team=request.team)
            spec = _named(sent.draft)
            authoring.check_addresses(author_of(request), document, spec)
            keys = vault.reveal(document, spec.audiences) if document.pk else {}
            for audience, key in _secrets(sent.extra, spec).items():
                if key:
                    keys[audience] = vault.checked(key)
                else:
                    keys.pop(audience, None)
            name, typed = str(sent.extra.get("tool")), sent.extra.get("args")
            args = typed if isinstance(typed, dict) else {}
            if name in spec.tool and spec.tool[name].forward:
                asked = {"backend": spec.document(), "tool": name, "args": args}
                task = page_tasks.start("tool_try", request.team, request.user, asked, attachment=to_json(keys))
                return _tried_by_a_worker(page_tasks.progress_of(task))
            tried = tool_try.try_tool(spec, keys, name, args)
        except BadInput as error:
            return refusal(error)
        return JsonResponse({"problems": [], "tried": tried})


def _tried_by_a_worker(progress: Progress | None) -> HttpResponse:
    if not progress:
        return refusal(BadInput(tasks.GONE))
    if progress.failure:
        return refusal(BadInput(progress.failure))
    if not progress.has_finished:
        return JsonResponse({"task": progress.task.pk, "waiting": progress.why_waiting or "Calling your system…"})
    return JsonResponse({"problems": [], "tried": progress.result})


def _named(draft: dict[str, Any]) -> backend.Backend:
    return backend_from({**draft, "name": draft.get("name") or "untitled"})


def _secrets(extra: dict[str, Any], spec: backend.Backend) -> dict[str, str | None]:
    """An empty box leaves a key as it is, and null removes it."""
    typed = extra.get("keys")
    keys = typed if isinstance(typed, dict) else {}
    return {each: keys[each] and str(keys[each]) for each in spec.audiences if keys.get(each, "") != ""}
