"""OTLP over HTTP: the spans in an exporter's request, and the answer to it."""

import base64
import gzip
import io
import zlib
from collections import ChainMap
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from google.protobuf import json_format
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.proto.common.v1.common_pb2 import KeyValue
from opentelemetry.proto.trace.v1 import trace_pb2

from evaluations.traces import entries
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.files import MEGABYTE, authored_json

PROTOBUF, JSON = "application/x-protobuf", "application/json"
BODY_LIMIT = 8 * MEGABYTE
MOST_SPANS = 10_000
MOST_ENTRIES = 500_000  # of all its lists, such as attributes and events
TOO_MANY_ENTRIES = f"That is over the limit of {MOST_ENTRIES:,} attributes, events and links. Send smaller batches."
TRACE_ID_BYTES, SPAN_ID_BYTES = 16, 8
PLAIN_VALUES = ("string_value", "bool_value", "int_value", "double_value")


class TooLarge(BadInput):
    pass


class Span(NamedTuple):
    """An id that is not valid is empty. `attributes` include those of the span's resource."""

    trace_id: str
    span_id: str
    name: str
    start_ms: int
    end_ms: int
    failed: bool
    attributes: Mapping[str, Any]


def unzipped(body: bytes) -> bytes:
    try:
        plain = gzip.GzipFile(fileobj=io.BytesIO(body)).read(BODY_LIMIT + 1)
    except (OSError, EOFError, zlib.error):
        raise BadInput("The body is said to be gzip, but is not, or is cut short.") from None
    if len(plain) > BODY_LIMIT:
        raise TooLarge(f"Unpacked, the body is over the limit of {BODY_LIMIT // MEGABYTE} MB. Send smaller batches.")
    return plain


def spans_in(body: bytes, content_type: str) -> list[Span]:
    spans = []
    for each in _request(body, content_type).resource_spans:
        shared = _attributes(each.resource.attributes)
        spans += [_span(span, shared) for scope in each.scope_spans for span in scope.spans]
    return spans


def answer(content_type: str, rejected: int, reason: str) -> bytes:
    response = ExportTraceServiceResponse()
    if rejected:
        response.partial_success.rejected_spans = rejected
        response.partial_success.error_message = reason
    return json_format.MessageToJson(response).encode() if content_type == JSON else response.SerializeToString()


def _request(body: bytes, content_type: str) -> ExportTraceServiceRequest:
    """The parsers' own messages can quote the body, and so what a caller said."""
    try:
        if content_type == PROTOBUF:
            not_within = "spans" if entries.most_in_protobuf(body) <= MOST_ENTRIES else ""
            _check_counts(entries.in_protobuf(body, ExportTraceServiceRequest.DESCRIPTOR, not_within))
            return ExportTraceServiceRequest.FromString(body)
        if body.count(b"{") + body.count(b"[") > 2 * MOST_ENTRIES:  # an attribute is two objects
            raise TooLarge(TOO_MANY_ENTRIES)
        if isinstance(document := authored_json(body, "The body"), dict):
            _check_counts(entries.in_json(document))
            return json_format.ParseDict(document, ExportTraceServiceRequest(), ignore_unknown_fields=True)
    except (DecodeError, json_format.ParseError):
        pass
    raise BadInput(f"The body is not an OTLP export of traces in {content_type}.")


def _check_counts(list_names: Iterable[str]) -> None:
    spans = 0
    for count, name in enumerate(list_names, 1):
        spans += name == "spans"
        if spans > MOST_SPANS:
            raise TooLarge(f"That is over the limit of {MOST_SPANS:,} spans. Send smaller batches.")
        if count > MOST_ENTRIES:
            raise TooLarge(TOO_MANY_ENTRIES)


def _span(span: trace_pb2.Span, shared: dict[str, Any]) -> Span:
    return Span(
        trace_id=_id(span.trace_id, TRACE_ID_BYTES),
        span_id=_id(span.span_id, SPAN_ID_BYTES),
        name=span.name,
        start_ms=span.start_time_unix_nano // 1_000_000,
        end_ms=span.end_time_unix_nano // 1_000_000,
        failed=span.status.code == trace_pb2.Status.STATUS_CODE_ERROR,
        attributes=ChainMap(_attributes(span.attributes), shared),
    )


def _id(value: bytes, size: int) -> str:
    if len(value) != size:
        # OTLP's JSON has its ids in hex, which protobuf's parser has taken for base64.
        try:
            value = bytes.fromhex(base64.b64encode(value).decode())
        except ValueError:
            return ""
    return value.hex() if len(value) == size and any(value) else ""


def _attributes(pairs: Iterable[KeyValue]) -> dict[str, Any]:
    attributes = {}
    for pair in pairs:
        kind = pair.value.WhichOneof("value")
        if kind and kind in PLAIN_VALUES:
            attributes[pair.key] = getattr(pair.value, kind)
    return attributes
