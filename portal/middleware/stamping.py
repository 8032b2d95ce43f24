"""Every page leaves with its team and a press id in its forms, so that no template has to remember them."""

import re
import secrets
from collections.abc import Callable
from typing import Any
from urllib.parse import urljoin

from django.http import HttpResponse
from django.utils.encoding import escape_uri_path
from django.utils.html import escape

from portal.middleware import presses, teams

# No form can be posted without this field. Users' text cannot fit these patterns, since its "<" is escaped.
CSRF_FIELD = '<input type="hidden" name="csrfmiddlewaretoken"'
RELATIVE_LINK = re.compile(r'(<a\s(?:[^<>]*?\s)?href=")(?![/#]|[\w+.-]+:)([^"]*)')
FORM_WITH_NO_ACTION = re.compile(r'<form\b(?=(?:(?!\saction=)[^">]|"[^"]*")*+>)')


def middleware(get_response: Callable[[Any], HttpResponse]) -> Callable[[Any], HttpResponse]:
    def handle(request: Any) -> HttpResponse:
        response = get_response(request)
        is_html = response.get("Content-Type", "").startswith("text/html")
        if request.is_a_page and request.team and is_html and not presses.is_a_file(response):
            html = _with_stamped_forms(response.content.decode(), request.team.pk)
            response.content = _with_full_addresses(html, request) if request.team_prefix else html
        return response

    return handle


def _with_stamped_forms(html: str, team_id: int) -> str:
    stamps = {teams.FIELD: team_id, presses.FIELD: secrets.token_hex(16)}
    fields = "".join(f'<input type="hidden" name="{name}" value="{value}">' for name, value in stamps.items())
    return html.replace(CSRF_FIELD, fields + CSRF_FIELD)


def _with_full_addresses(html: str, request: Any) -> str:
    """The browser may have asked by a plain address, and a relative link from there would lose the team."""
    here, with_query = escape(escape_uri_path(request.path)), escape(request.get_full_path())
    html = RELATIVE_LINK.sub(lambda link: link[1] + (urljoin(here, link[2]) if link[2] else with_query), html)
    return FORM_WITH_NO_ACTION.sub(lambda _: f'<form action="{with_query}"', html)
