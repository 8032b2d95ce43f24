"""What scenarios, backends and agents share: history, restoring, archiving, and saves that can conflict."""

from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.utils.text import capfirst

from scenarios_app import publishing
from scenarios_app.admin.base import TeamAdmin, page, url_of
from scenarios_app.models import Document, Role, Version
from scenarios_app.spec.base import BadInput, Path, parse
from scenarios_app.spec.merging import Clash, in_words, merge
from scenarios_app.spec.readback import Sections
from scenarios_app.teams import TeamRequest

LINES_SHOWN = 40
VERSIONS_A_PAGE = 15


class Unmerged(Exception):
    """Two people's saves need a decision. `shown` is for parts/conflict.html."""

    def __init__(self, shown: dict[str, Any]) -> None:
        self.shown = shown


def _author(version: Version) -> str:
    return str(version.author or "A file from the command line")


def _place(path: Path) -> str:
    parts = [str(part + 1) if isinstance(part, int) else part.replace("_", " ") for part in path]
    return capfirst(" › ".join(parts))


def _listed(clashes: list[Clash]) -> dict[str, Any]:
    rows = [(_place(clash.path), in_words(clash.theirs), in_words(clash.mine)) for clash in clashes[:LINES_SHOWN]]
    return {"clashes": rows, "more_clashes": len(clashes) - len(rows)}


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
        return [
            self.route("<int:pk>/restore/<int:number>/", self.restore, Role.AUTHOR, "POST"),
            self.route("<int:pk>/unarchive/", self.unarchive_one, Role.AUTHOR, "POST"),
        ]

    def unarchive_one(self, request: TeamRequest, pk: int) -> HttpResponse:
        document = self.row(request, pk)
        self.unarchive(request, self.model.objects.filter(pk=document.pk))
        return redirect(url_of(document))

    def version_shown(self, request: TeamRequest, document: Document | None) -> tuple[Any, dict[str, Any]]:
        """The version that the address asks for, and what its page needs. Only the current one can be edited."""
        current, asked = document and document.current, request.GET.get("version")
        if not (document and current and asked) or request.method == "POST":
            return current, {}
        if not asked.isdecimal():
            raise Http404
        if (version := get_object_or_404(document.versions, number=asked)) == current:
            return current, {}
        return version, {"other_version": version, "can_edit": False, "can_restore": request.role >= Role.AUTHOR}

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

    def reread(self, request: TeamRequest, merged: dict[str, Any], like: Any) -> Any:
        return parse(type(like), merged)

    def store_edit(
        self, request: TeamRequest, document: Document, spec: Any, base: int | None, overruled: Collection[str]
    ) -> None:
        """Store what was changed since version `base`, beside what others have saved since. It needs a transaction.

        `overruled` holds the keys of the clashes that this person has been shown, and has chosen their own side of.
        """
        publishing.lock(document.team_id)
        if document.pk:
            document.refresh_from_db()
        theirs, note = document.current, ""
        if theirs and theirs.number != base and theirs.spec != spec:
            started = document.versions.filter(number=base or 0).first()
            spec, note = self._merged(request, started, spec, theirs, overruled)
        self.store(request, document, spec, theirs.number if theirs else 0, note)

    def _merged(
        self, request: TeamRequest, started: Version | None, mine: Any, theirs: Version, overruled: Collection[str]
    ) -> tuple[Any, str]:
        """The spec to store, and its note for the history."""
        shown: dict[str, Any] = {"number": theirs.number, "who": _author(theirs)}
        if started:
            merged, clashes = merge(started.spec.document(), mine.document(), theirs.spec.document())
            keys = [f"{theirs.number} {clash.path}" for clash in clashes]
            try:
                spec = self.reread(request, merged, mine)
            except BadInput as error:
                shown["reason"] = error.problems[0].message
            else:
                if set(keys) <= set(overruled):
                    return spec, f"Merged with version {theirs.number}"
                raise Unmerged({**shown, **_listed(clashes), "keys_to_overrule": keys})
        if (whole := str(theirs.number)) in overruled:
            return mine, f"In place of version {theirs.number}"
        raise Unmerged({**shown, **self.differences(started, theirs), "keys_to_overrule": [whole]})

    def saved_from(
        self, request: TeamRequest, document: Document, form: Any, also: Callable[[], None] = lambda: None
    ) -> bool:
        """For an editor that is a plain form. What stops the save is put on the form, which keeps what was typed."""
        if not form.is_valid():
            return False
        try:
            with transaction.atomic():
                self.store_edit(request, document, form.spec, form.cleaned_data["base"], form.data.getlist("overruled"))
                also()
        except BadInput as error:
            form.report(error)
        except Unmerged as error:
            form.conflict = error.shown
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
            (version, self.differences(before, version)) for version, before in zip(listed, earlier, strict=True)
        ]
        crumbs = [self.crumb, (document.name, url_of(document))]
        return page(request, "authoring/history", "History", crumbs, document=document, entries=entries, versions=shown)

    def restore(self, request: TeamRequest, pk: int, number: int) -> HttpResponse:
        document = self.row(request, pk)
        version = get_object_or_404(document.versions, number=number)
        seen = request.POST.get("base", "")
        try:
            base = int(seen) if seen.isdecimal() else None
            self.store(request, document, version.spec, base, f"Restored from version {number}")
            messages.success(request, f"Version {number} is the current one again.")
        except BadInput as error:
            messages.error(request, f"Version {number} was not restored. {error}")
        except publishing.Conflict as error:
            newer = f"{_author(error.theirs)} saved version {error.theirs.number} after you opened the page."
            messages.error(request, f"Version {number} was not restored. {newer} Read it below, then restore again.")
        return redirect(url_of(document, "history"))
