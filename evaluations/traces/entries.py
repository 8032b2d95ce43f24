"""The entries of the lists in an OTLP body, counted before they are built: an empty span grows a hundredfold."""

from collections.abc import Iterator
from typing import Any

from google.protobuf.descriptor import Descriptor
from google.protobuf.message import DecodeError

# Protobuf's wire types
VARINT, WITH_LENGTH = 0, 2
FIXED_SIZES = {1: 8, 5: 4}
_FIRST_BYTES = bytes(byte for byte in range(256) if byte & 7 == WITH_LENGTH)


def most_in_protobuf(body: bytes) -> int:
    """A quick bound on their number: each entry begins with a byte that gives its wire type."""
    return len(body) - len(body.translate(None, _FIRST_BYTES))


def in_protobuf(body: bytes, message: Descriptor, not_within: str = "") -> Iterator[str]:
    """The name of its list, for each entry. Those of the list `not_within` are not looked into."""
    unread = [(message, 0, len(body))]
    while unread:
        message, at, end = unread.pop()
        while at < end:
            tag, at = _varint(body, at)
            start, at = _value(body, at, tag & 7)
            field = message.fields_by_number.get(tag >> 3) if tag < 2**31 else None
            if field and field.is_repeated:
                yield field.name
            if field and field.message_type and tag & 7 == WITH_LENGTH and field.name != not_within:
                unread.append((message, at, end))
                message, at, end = field.message_type, start, at


def in_json(value: Any, name: str = "") -> Iterator[str]:
    """The name of its list, for each entry."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from in_json(inner, key)
    elif isinstance(value, list):
        for inner in value:
            yield name
            yield from in_json(inner)


def _value(body: bytes, at: int, wire_type: int) -> tuple[int, int]:
    """Where the value of the field at `at` starts and ends."""
    if wire_type == WITH_LENGTH:
        length, at = _varint(body, at)
        return at, at + length
    if wire_type == VARINT:
        return at, _varint(body, at)[1]
    if wire_type in FIXED_SIZES:
        return at, at + FIXED_SIZES[wire_type]
    raise DecodeError


def _varint(body: bytes, at: int) -> tuple[int, int]:
    if at < len(body) and body[at] < 0x80:  # nearly all are one byte
        return body[at], at + 1
    number = shift = 0
    for byte in body[at : at + 10]:
        number |= (byte & 0x7F) << shift
        shift, at = shift + 7, at + 1
        if byte < 0x80:
            return number, at
    raise DecodeError
