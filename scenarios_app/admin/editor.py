"""An editor that holds its draft in the browser, and has the server check and save it."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import URLPattern

from scenarios_app.admin.base import page, url_of
from scenarios_app.admin.documents import DocumentAdmin, Unmerged
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput, Record, parse
from scenarios_app.spec.files import json_document
from scenarios_app.teams import TeamRequest

PROBLEMS_SENT = 200


class Submission(Record):
    draft: dict[str, Any]
    pk: int | None = None
    base: int | None = None
    overruled: list[str] = []
    extra: dict[str, Any] = {}


def submission_in(request: TeamRequest) -> Submission:
    return parse(Submission, json_document(request.body, "The editor"))


def refusal(error: BadInput) -> JsonResponse:
    problems = [{"path": ".".join(map(str, path)), "message": message} for path, message in error.problems]
    return JsonResponse({"problems": problems[:PROBLEMS_SENT]})


class EditorAdmin(DocumentAdmin):
    template: str

    def read(self, request: TeamRequest, draft: dict[str, Any]) -> Any:
        raise NotImplementedError

    def reread(self, request: TeamRequest, merged: dict[str, Any], like: Any) -> Any:
        return self.read(request, merged)

    def preview(self, request: TeamRequest, draft: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def editor_data(self, request: TeamRequest, document: Any) -> dict[str, Any]:
        raise NotImplementedError

    def after_save(self, request: TeamRequest, document: Any, extra: dict[str, Any]) -> str:
        messages.success(request, f"Saved as version {document.current.number}.")
        return url_of(document)

    def routes(self) -> list[URLPattern]:
        return [
            self.route("check/", self.check_draft, Role.VIEWER, "POST"),
            self.route("save/", self.save_draft, Role.AUTHOR, "POST"),
            *super().routes(),
        ]

    def add_view(self, request: TeamRequest, *_: Any, **__: Any) -> HttpResponse:
        self.require(request, Role.AUTHOR)
        draft = self.row(request, request.GET["copy"]).current.spec.document() if "copy" in request.GET else {}
        if draft:
            draft |= {"id": f"{draft['id']} (copy)"} if "id" in draft else {"name": f"{draft['name']}_copy"}
        return self._editor(request, None, draft, None)

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        document = self.row(request, object_id)
        version, context = self.version_shown(request, document)
        return self._editor(request, document, version.spec.document(), version.number, **context)

    def _editor(
        self, request: TeamRequest, document: Any, draft: dict[str, Any], base: int | None, **context: Any
    ) -> HttpResponse:
        data = {
            "draft": draft,
            "pk": document and document.pk,
            "base": base,
            "url": self.url("changelist"),
            **self.editor_data(request, document),
        }
        title = document.name if document else f"New {self.opts.verbose_name}"
        return page(request, self.template, title, [self.crumb], data=data, document=document, **context)

    def check_draft(self, request: TeamRequest) -> HttpResponse:
        try:
            return JsonResponse({"problems": [], **self.preview(request, submission_in(request).draft)})
        except BadInput as error:
            return refusal(error)

    def save_draft(self, request: TeamRequest) -> HttpResponse:
        try:
            sent = submission_in(request)
            document = self.row(request, sent.pk) if sent.pk else self.model(team=request.team)
            with transaction.atomic():
                self.store_edit(request, document, self.read(request, sent.draft), sent.base, sent.overruled)
                return JsonResponse({"problems": [], "go": self.after_save(request, document, sent.extra)})
        except BadInput as error:
            return refusal(error)
        except Unmerged as error:
            html = render_to_string("voiceproof/parts/conflict.html", {"conflict": error.shown})
            return JsonResponse({"problems": [], "conflict": {"html": html, "keys": error.shown["keys_to_overrule"]}})
