"""Routes for programs go straight to their views. They have no use for a session, and a probe sends any Host."""

from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import resolve

from portal.middleware.limits import refusal_of_rate

PROBES = ("/healthz", "/readyz", "/metrics")
SENDERS = ("/api/v1/inbound/", "/tools/")
ROUTES = {"health", "readiness", "metrics", "inbound", "inbound_with_no_slash", "tools"}
A_MINUTE_FROM_A_SENDER = 60_000


def middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def handle(request: HttpRequest) -> HttpResponse:
        is_ours = request.path in PROBES or (request.path.startswith(SENDERS) and request.method == "POST")
        if not (is_ours and (route := resolve(request.path_info)).url_name in ROUTES):
            return get_response(request)
        refusal = refusal_of_rate(route.kwargs["token"], A_MINUTE_FROM_A_SENDER) if route.kwargs else None
        try:
            return refusal or route.func(request, **route.kwargs)
        except (InterfaceError, OperationalError):
            return JsonResponse({"error": "The database is away."}, status=503, headers={"Retry-After": "5"})

    return handle
