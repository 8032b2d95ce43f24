"""Serving audio. A browser seeks by asking for a range of bytes, which Django's own file response does not give."""

import re
from collections.abc import Iterator

from django.db.models.fields.files import FieldFile
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

BLOCK = 256 * 1024
_ONE_RANGE = re.compile(r"bytes=(?=-?\d)(\d{0,18})-(\d{0,18})")


def serve(request: HttpRequest, file: FieldFile, name: str) -> HttpResponseBase:
    try:
        size, suffix = file.size, (file.name or "").rpartition(".")[2]
    except (ValueError, FileNotFoundError):
        raise Http404 from None
    first, last, headers = 0, size - 1, {"Accept-Ranges": "bytes"}
    if asked := _ONE_RANGE.fullmatch(request.headers.get("Range", "")):
        first = int(asked[1]) if asked[1] else max(size - int(asked[2]), 0)
        last = min(int(asked[2]), last) if asked[1] and asked[2] else last
        if first > last:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {first}-{last}/{size}"
    headers |= {"Content-Length": str(last - first + 1), "Content-Disposition": f'inline; filename="{name}.{suffix}"'}
    blocks = _blocks(file, first, last + 1)
    return StreamingHttpResponse(blocks, f"audio/{suffix}", status=206 if asked else 200, headers=headers)


def _blocks(file: FieldFile, start: int, end: int) -> Iterator[bytes]:
    with file.open("rb"):
        file.seek(start)
        for place in range(start, end, BLOCK):
            yield file.read(min(BLOCK, end - place))
