"""What scenarios, backends and agents share: history, restoring, archiving, and saves that can conflict."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern

from scenarios_app.admin.base import TeamAdmin, page, url_of
from scenarios_app.models import Document, Role, Version
from scenarios_app.publishing import Conflict
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.readback import Sections
from scenarios_app.teams import TeamRequest

LINES_SHOWN = 40
VERSIONS_A_PAGE = 15


class Archived(admin.SimpleListFilter):
    title, parameter_name = "state", "archived"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Archived")]

    def queryset(self, request: Any, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(archived=self.value() == "yes")


class DocumentAdmin(TeamAdmin):
    """Results point at old versions, so these are archived and never deleted."""

    actions = ["archive", "unarchive"]
    search_fields = ["name"]

    def describe(self, spec: Any) -> Sections:
        raise NotImplementedError

    def store(self, request: TeamRequest, document: Any, spec: Any, base: int | None, note: str = "") -> None:
        raise NotImplementedError

    def has_delete_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return False

    @admin.action(description="Archive", permissions=["change"])
    def archive(self, request: TeamRequest, rows: QuerySet[Any]) -> None:
        messages.success(request, f"Archived {rows.update(archived=True)}. Find them again under Filters.")

    @admin.action(description="Take out of the archive", permissions=["change"])
    def unarchive(self, request: TeamRequest, rows: QuerySet[Any]) -> None:
        messages.success(request, f"Took {rows.update(archived=False)} out of the archive.")

    def routes(self) -> list[URLPattern]:
        return [self.route("<int:pk>/restore/<int:number>/", self.restore, Role.AUTHOR, "POST")]

    def differences(self, before: Version | None, after: Version) -> dict[str, Any]:
        old, new = (
            Counter((title, line) for title, lines in self.describe(version.spec) for line in lines)
            if version
            else Counter()
            for version in (before, after)
        )
        changes = [("removed", *line) for line in old - new] + [("added", *line) for line in new - old]
        order = {title: position for position, title in enumerate(dict.fromkeys(title for title, _ in [*new, *old]))}
        changes.sort(key=lambda change: order[change[1]])
        return {"changes": changes[:LINES_SHOWN], "more": max(len(changes) - LINES_SHOWN, 0)}

    def conflict(self, document: Document, base: int, error: Conflict) -> dict[str, Any]:
        theirs = error.theirs
        who = str(theirs.author or "A file from the command line")
        return {
            "number": theirs.number,
            "who": who,
            **self.differences(document.versions.filter(number=base).first(), theirs),
        }

    def saved_from(
        self, request: TeamRequest, document: Document, form: Any, also: Callable[[], None] = lambda: None
    ) -> bool:
        """For an editor that is a plain form. What stops the save is put on the form, which keeps what was typed."""
        if not form.is_valid():
            return False
        base = form.cleaned_data["base"] or 0
        try:
            with transaction.atomic():
                self.store(request, document, form.spec, base)
                also()
        except BadInput as error:
            form.report(error)
        except Conflict as error:
            form.conflict = self.conflict(document, base, error)
            form.data["base"] = error.theirs.number
        else:
            messages.success(request, f"Saved as version {document.current.number}.")
        return not (form.errors or hasattr(form, "conflict"))

    def history_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        document = self.row(request, object_id)
        versions = document.versions.select_related("author").order_by("-number")
        shown = Paginator(versions, VERSIONS_A_PAGE).get_page(request.GET.get("page"))
        listed = list(shown)
        earlier = [*listed[1:], versions.filter(number__lt=listed[-1].number).first()]
        entries = [
            (version, self.differences(before, version), self.url("restore", document.pk, version.number))
            for version, before in zip(listed, earlier, strict=True)
        ]
        crumbs = [self.crumb, (document.name, url_of(document))]
        return page(request, "history", "History", crumbs, document=document, entries=entries, versions=shown)

    def restore(self, request: TeamRequest, pk: int, number: int) -> HttpResponse:
        document = self.row(request, pk)
        version = get_object_or_404(document.versions, number=number)
        try:
            self.store(request, document, version.spec, None, f"Restored from version {number}")
            messages.success(request, f"Version {number} is the current one again.")
        except BadInput as error:
            messages.error(request, f"Version {number} was not restored. {error}")
        return redirect(url_of(document, "history"))
