"""How large a request can be, and how many one sender can make. Each web process counts for itself."""

import time
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.http import HttpResponse, JsonResponse

from scenarios_app.spec.files import MEGABYTE
from scenarios_app.teams import roles_of

A_MINUTE = 6000
UPLOAD_LIMIT = 512 * MEGABYTE
STRANGERS_LIMIT = MEGABYTE


@lru_cache(maxsize=1)
def _counts(minute: int) -> Counter[int]:
    return Counter()


def refusal_of_rate(sender: object, most: int) -> HttpResponse | None:
    minute, second = divmod(int(time.time()), 60)
    counts = _counts(minute)
    counts[hash(sender)] += 1
    if counts[hash(sender)] <= most:
        return None
    detail = f"That is over the limit of {most:,} requests a minute. Try again in {60 - second} s."
    return JsonResponse({"detail": detail}, status=429, headers={"Retry-After": str(60 - second)})


def middleware(get_response: Callable[[Any], HttpResponse]) -> Callable[[Any], HttpResponse]:
    """Before anything reads the form, which would write a whole upload to disk, whoever sent it."""

    def handle(request: Any) -> HttpResponse:
        is_api = request.path.startswith("/api/")
        stated = request.META.get("CONTENT_LENGTH", "")
        if stated.isdecimal() and int(stated) > STRANGERS_LIMIT:
            is_a_stranger = not (is_api or roles_of(request.user))
            members_limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE if is_api else UPLOAD_LIMIT
            limit, mend = (STRANGERS_LIMIT, " Sign in first.") if is_a_stranger else (members_limit, "")
            if int(stated) > limit:
                return JsonResponse({"detail": f"That is over the limit of {limit // MEGABYTE} MB.{mend}"}, status=413)
        sender = request.headers.get("Authorization") if is_api else request.user.pk
        return (refusal_of_rate(sender, A_MINUTE) if sender else None) or get_response(request)

    return handle
