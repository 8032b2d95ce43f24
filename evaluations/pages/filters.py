"""List filters whose choices come from the user's own team."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404


def team_filter(title: str, model: Any, lookup: str) -> type[admin.SimpleListFilter]:
    """Filter by a row of `model`, which the listed rows reach through `lookup`."""

    class Filter(admin.SimpleListFilter):
        parameter_name = title.lower()

        def lookups(self, request: Any, model_admin: Any) -> list[tuple[Any, str]]:
            return list(model.objects.filter(team=request.team).values_list("pk", "name"))

        def has_output(self) -> bool:
            return True

        def queryset(self, request: Any, queryset: QuerySet[Any]) -> QuerySet[Any]:
            return queryset.filter(**{lookup: as_id(value)}) if (value := self.value()) else queryset

    Filter.title = title
    return Filter


def as_id(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 18):
        raise Http404
    return int(text)
