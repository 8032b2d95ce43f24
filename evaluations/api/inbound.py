"""Where vendors' webhooks, and a team's own code, deliver finished calls."""

import time

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from evaluations.importers import webhooks
from evaluations.models import Agent, Inbox
from evaluations.services import deliveries, inboxes
from scenarios_app import vault
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.files import MEGABYTE


@csrf_exempt
@require_POST
def receive_call(request: HttpRequest, token: str) -> HttpResponse:
    try:
        inbox = Inbox.objects.get(token=token)
    except Inbox.DoesNotExist:
        return JsonResponse({"error": "There is no such address. Copy it again from the agent's page."}, status=404)
    if (body := _body(request)) is None:
        return _refuse(inbox, f"The body is over the limit of {deliveries.BODY_LIMIT // MEGABYTE} MB.", 413)
    try:
        secret = vault.reveal(Agent(pk=inbox.agent_id), [inbox.audience])[inbox.audience]
    except (BadInput, KeyError):
        return _refuse(inbox, "This webhook has no usable secret. An admin must enter it.", 503)
    if refusal := webhooks.verify(inbox.vendor, secret, request.headers, body, time.time()):
        return _refuse(inbox, refusal, 401)
    return JsonResponse({"delivery": deliveries.receive(inbox.agent_id, inbox.team_id, str(inbox), body).pk})


def _body(request: HttpRequest) -> bytes | None:
    stated = request.META.get("CONTENT_LENGTH", "")
    if stated.isdecimal() and int(stated) > deliveries.BODY_LIMIT:
        return None
    # Django takes a body with no stated length to be empty, and some vendors send theirs in chunks.
    chunked = "chunked" in request.headers.get("transfer-encoding", "").lower()
    body = (request.META["wsgi.input"] if chunked else request).read(deliveries.BODY_LIMIT + 1)
    return body if len(body) <= deliveries.BODY_LIMIT else None


def _refuse(inbox: Inbox, reason: str, status: int) -> HttpResponse:
    inboxes.note_refusal(inbox, reason)
    return JsonResponse({"error": reason}, status=status)
