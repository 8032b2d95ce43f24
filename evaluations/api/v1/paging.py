"""Pages by id, which cost the same at any depth and neither skip nor repeat while calls arrive."""

from typing import Any

from django.db.models import QuerySet
from ninja import Field, Schema
from ninja.pagination import PaginationBase

from evaluations.calls.listing import Listing

LARGEST_ID = 2**62


class Pages(PaginationBase):
    """The newest first."""

    class Input(Schema):
        limit: int = Field(100, ge=1, le=1000)
        before: int | None = Field(None, ge=1, le=LARGEST_ID, description="The `next` of the page before.")

    class Output(Schema):
        items: list[Any]
        next: int | None

    def paginate_queryset(self, queryset: QuerySet[Any], pagination: Any, *_: Any, **__: Any) -> dict[str, Any]:
        found = self.newest(queryset, pagination.limit + 1, pagination.before)
        return {"items": found[: pagination.limit], "next": found[-2].pk if len(found) > pagination.limit else None}

    def newest(self, rows: Any, count: int, before: int | None) -> list[Any]:
        older = rows.filter(pk__lt=before) if before else rows
        return list(older.order_by("-pk")[:count])


class CallPages(Pages):
    """For a route that returns a `Listing`."""

    def newest(self, rows: Listing, count: int, before: int | None) -> list[Any]:
        return rows.last_stored(count, before)
