"""Where an agent's OpenTelemetry exporter sends its spans."""

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from ninja.errors import HttpError

from evaluations.api.bodies import body_within
from evaluations.api.v1.access import SendersToken
from evaluations.traces import otlp, receiving
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.files import MEGABYTE


@csrf_exempt
@require_POST
def receive_traces(request: HttpRequest) -> HttpResponse:
    try:
        return _receive(request)
    except HttpError as error:
        return _refusal(str(error), error.status_code)
    except BadInput as error:
        return _refusal(str(error), 413 if isinstance(error, otlp.TooLarge) else 400)
    except (InterfaceError, OperationalError):  # an exporter tries again after a 503, but not after a 500
        return _refusal("The database is away.", 503)


def _receive(request: HttpRequest) -> HttpResponse:
    if not (sender := SendersToken()(request)):
        raise HttpError(401, "Send a team's API token as “Authorization: Bearer vp_…”.")
    content_type = request.content_type
    if content_type not in (otlp.PROTOBUF, otlp.JSON):
        raise HttpError(415, f"Send OTLP over HTTP, as {otlp.PROTOBUF} or {otlp.JSON}.")
    rejected = receiving.receive(sender.team.pk, otlp.spans_in(_body(request), content_type))
    return HttpResponse(otlp.answer(content_type, rejected, receiving.WHY_REJECTED), content_type)


def _body(request: HttpRequest) -> bytes:
    encoding = request.headers.get("Content-Encoding", "").lower()
    if encoding not in ("", "identity", "gzip"):
        raise HttpError(415, "Send the body as it is, or compress it with gzip.")
    if (body := body_within(request, otlp.BODY_LIMIT)) is None:
        raise otlp.TooLarge(f"The body is over the limit of {otlp.BODY_LIMIT // MEGABYTE} MB. Send smaller batches.")
    return otlp.unzipped(body) if encoding == "gzip" else body


def _refusal(reason: str, status: int) -> HttpResponse:
    return JsonResponse({"detail": reason}, status=status)
