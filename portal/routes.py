"""What an admin route is about, going by its name and its arguments."""

import re
from typing import Any

from django.apps import apps
from django.urls import ResolverMatch


def model_and_view(route: ResolverMatch) -> tuple[Any, str]:
    """An admin route is named after its model and its view."""
    found = re.fullmatch(r"(evaluations|scenarios_app)_([a-z]+)_(\w+)", route.url_name or "")
    return (apps.get_model(found[1], found[2]), found[3]) if found else (None, route.url_name or "")


def row_id(route: ResolverMatch) -> int | None:
    return id_in(str(route.kwargs.get("pk") or route.kwargs.get("object_id") or ""))


def id_in(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[0-9]{1,18}", text) else None
