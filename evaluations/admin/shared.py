"""What the admin pages here share."""

from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from evaluations.services.authoring import Author
from scenarios_app.teams import TeamRequest


def part(name: str, **context: Any) -> SafeString:
    return render_to_string(f"voiceproof/parts/{name}.html", context)


def author_of(request: TeamRequest) -> Author:
    return Author(request.team, request.user, request.role)
