"""Where vendors' webhooks, and a team's own code, deliver finished calls."""

import time

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from evaluations.api.bodies import body_within
from evaluations.calls import inboxes, receiving
from evaluations.models import Inbox
from evaluations.sources import webhooks
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.files import MEGABYTE


@csrf_exempt
@require_POST
def receive_call(request: HttpRequest, token: str) -> HttpResponse:
    if not (found := inboxes.find(token)):
        return JsonResponse({"error": "There is no such address. Copy it again from the agent's page."}, status=404)
    inbox, secret = found
    if (body := body_within(request, receiving.BODY_LIMIT)) is None:
        return _refuse(inbox, f"The body is over the limit of {receiving.BODY_LIMIT // MEGABYTE} MB.", 413)
    try:
        refusal = webhooks.verify(inbox.vendor, inbox.settings, secret or "", request.headers, body, time.time())
    except BadInput as error:  # the fault is at our end, so the sender should try again
        return _refuse(inbox, str(error), 503)
    if refusal:
        return _refuse(inbox, refusal, 401)
    return JsonResponse({"delivery": receiving.receive_from(inbox, body).pk})


def _refuse(inbox: Inbox, reason: str, status: int) -> HttpResponse:
    inboxes.note_refusal(inbox, reason)
    return JsonResponse({"error": reason}, status=status)
