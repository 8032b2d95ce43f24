"""The one mixin that keeps every admin page inside the user's team and role."""

from collections.abc import Callable, Sequence
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst
from django.views.decorators.http import require_http_methods
from unfold.admin import ModelAdmin
from unfold.paginator import InfinitePaginator

from scenarios_app.admin.stale_forms import MergingForm, one_save_at_a_time
from scenarios_app.models import Role
from scenarios_app.teams import TeamRequest

Crumb = tuple[str, str]


def page(
    request: TeamRequest, template: str, title: str, crumbs: Sequence[Crumb] = (), **context: Any
) -> TemplateResponse:
    request.crumbs = [*({"title": name, "link": link} for name, link in crumbs), {"title": title}]
    shared = {"title": title, "can_edit": request.role >= Role.AUTHOR, "is_admin": request.role >= Role.ADMIN}
    return TemplateResponse(request, f"voiceproof/{template}.html", admin.site.each_context(request) | shared | context)


def url_of(row: Any, action: str = "change") -> str:
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_{action}", args=[row.pk])


class TeamAdmin(ModelAdmin):
    view_role, edit_role = Role.VIEWER, Role.AUTHOR
    # The field that no two rows of a team may share, for the admin's own forms.
    unique_in_team: str | None = None
    empty_text = ""
    empty_value_display = "–"
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    change_form_before_template = "voiceproof/parts/above_admin_form.html"

    def get_queryset(self, request: TeamRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(team=request.team)

    def has_module_permission(self, request: TeamRequest) -> bool:
        return request.role >= self.view_role

    def has_view_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return request.role >= self.view_role

    def has_add_permission(self, request: TeamRequest) -> bool:
        return request.role >= self.edit_role

    def has_change_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return request.role >= self.edit_role

    def has_delete_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return request.role >= self.edit_role

    def save_model(self, request: TeamRequest, obj: Any, form: Any, change: bool) -> None:
        obj.team = request.team
        super().save_model(request, obj, form, change)

    def construct_change_message(self, request: TeamRequest, form: Any, formsets: Any, add: bool = False) -> Any:
        shown = [name for name in form.changed_data if not add and name in form.cleaned_data]
        request.audit_note = "; ".join(f"{form[name].label}: {str(form.cleaned_data[name])[:60]}" for name in shown)
        return super().construct_change_message(request, form, formsets, add)

    def get_form(self, request: TeamRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        form, field = super().get_form(request, obj, change, **options), self.unique_in_team
        others = self.get_queryset(request).exclude(pk=obj and obj.pk)

        class Checked(form, MergingForm):  # type: ignore[misc, valid-type]
            team = request.team

            def clean(self) -> Any:
                if (
                    field in self.cleaned_data
                    and others.filter(**{f"{field}__iexact": self.cleaned_data[field]}).exists()
                ):
                    self.add_error(field, "Your team already has one of this name.")
                return super().clean()

        return Checked

    def changeform_view(self, request: TeamRequest, object_id: str | None = None, *args: Any, **more: Any) -> Any:
        with one_save_at_a_time(request, self.model, object_id):
            return super().changeform_view(request, object_id, *args, **more)

    def row(self, request: TeamRequest, pk: str | int) -> Any:
        if not (found := self.get_object(request, str(pk))):
            raise Http404
        return found

    def require(self, request: TeamRequest, role: int) -> None:
        if request.role < role:
            raise PermissionDenied

    @property
    def crumb(self) -> Crumb:
        return capfirst(str(self.opts.verbose_name_plural)), self.url("changelist")

    def url(self, action: str, *args: Any) -> str:
        return reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_{action}", args=args)

    def route(self, pattern: str, view: Callable[..., HttpResponseBase], role: int, methods: str = "GET") -> URLPattern:
        """A page of this admin, named after its view. No route can be added without saying who may use it."""

        @require_http_methods(methods.split())
        def guarded(request: Any, **arguments: Any) -> HttpResponseBase:
            self.require(request, role)
            return view(request, **arguments)

        name = f"{self.opts.app_label}_{self.opts.model_name}_{view.__name__}"
        return path(pattern, self.admin_site.admin_view(guarded), name=name)

    def routes(self) -> list[URLPattern]:
        return []

    def get_urls(self) -> list[URLPattern]:
        return [*self.routes(), *super().get_urls()]


class OwnFormAdmin(TeamAdmin):
    """For rows that are added and changed on a page of our own. Its form should be a `MergingForm`."""

    def editor(self, request: TeamRequest, row: Any) -> HttpResponse:
        raise NotImplementedError

    def add_view(self, request: TeamRequest, *_: Any, **__: Any) -> HttpResponse:
        self.require(request, self.edit_role)
        return self.editor(request, self.model(team=request.team))

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        self.require(request, self.edit_role if request.method == "POST" else self.view_role)
        with one_save_at_a_time(request, self.model, object_id):
            return self.editor(request, self.row(request, object_id))


class RecordAdmin(TeamAdmin):
    """For what happened. Nobody adds or deletes it through a form, and there can be a great deal of it."""

    paginator, show_full_result_count = InfinitePaginator, False

    def has_add_permission(self, request: TeamRequest) -> bool:
        return False

    def has_delete_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return False
