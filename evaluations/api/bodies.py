"""Reading what a program has posted."""

from django.http import HttpRequest


def body_within(request: HttpRequest, limit: int) -> bytes | None:
    """None if it is longer than that."""
    stated = request.META.get("CONTENT_LENGTH", "")
    if stated.isdecimal() and int(stated) > limit:
        return None
    # Django takes a body with no stated length to be empty, and some senders send theirs in chunks.
    chunked = "chunked" in request.headers.get("transfer-encoding", "").lower()
    body = (request.META["wsgi.input"] if chunked else request).read(limit + 1)
    return body if len(body) <= limit else None
