"""The records of a JSON list or of JSON lines, one at a time, so that a file's size does not decide the memory used."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from scenarios_app.spec.base import BadInput, Path
from scenarios_app.spec.files import MEGABYTE, as_text, json_value, not_json, not_utf8
from scenarios_app.spec.limits import MAX_VALUES, TOO_DEEP, has_too_many_values

CHUNK = MEGABYTE
RECORD_LIMIT = 64 * MEGABYTE
CUT_OFF = "This is not valid JSON: it ends too soon. The file looks cut off; save or export it again."
_SOLID = re.compile(r"[^ \t\r\n]")
_LINE_END = re.compile(r"\n")
_RECORD_ON_THE_NEXT_LINE = re.compile(r"[^\n]*+\n[\r\n]*+\{[^\n]*\}[ \t\r]*(?:\n|$)")
_CLOSER = re.compile(r"[\]}]")
_DECODER = json.JSONDecoder()


def records(stream: BinaryIO, size: int) -> Iterator[tuple[Path, Any]]:
    """Each record with its place in the file. A lone object has no place.

    A record that cannot be read is given as a BadInput, if the file can be read on after it. If not, that is raised.
    """
    if size <= CHUNK:
        with suppress(ValueError, BadInput):  # most files are one sound value, which is far quicker to read whole
            whole = json_value(as_text(stream.read(), ""))
            return (((n,), each) for n, each in enumerate(whole)) if isinstance(whole, list) else iter([((), whole)])
        stream.seek(0)
    reader = _Reader(stream)
    if not reader.peek():
        raise BadInput("The file is empty.")
    return _listed(reader) if reader.take("[") else _one_after_another(reader)


def _listed(reader: "_Reader") -> Iterator[tuple[Path, Any]]:
    count = 0
    while not reader.take("]"):
        if count and not reader.take(","):
            raise reader.fault("expected a comma")
        yield (count,), reader.value()
        count += 1
    if reader.peek():
        raise reader.fault("trailing characters")


def _one_after_another(reader: "_Reader") -> Iterator[tuple[Path, Any]]:
    count, one_to_a_line = 0, False
    while reader.peek():
        first_line = reader.place()[0]
        try:
            value = reader.value()
        except _Malformed:
            if not (one_to_a_line or reader.next_line_is_a_record()):
                raise
            yield from (((n,), _line_value(*line)) for n, line in enumerate(reader.lines(), count))
            return
        one_to_a_line = reader.place()[0] == first_line
        yield (count,) if count or reader.peek() else (), value
        count += 1


def _line_value(number: int, line: str) -> Any:
    try:
        return json_value(line)
    except ValueError as error:
        cause = str(error).replace("at line 1 ", f"at line {number} ")
        return not_json(cause)


class _Malformed(BadInput):
    """Where the record ends cannot be told."""


class _Reader:
    """The standard library finds where a record ends, and jiter reads it.

    ijson would do both, but it lets a repeated key replace the earlier one and sets no limit on nesting.
    """

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        self.decoder = codecs.getincrementaldecoder("utf-8-sig")()
        self.text, self.at = "", 0
        self.counted, self.line, self.column = 0, 1, 0  # the line and column at `counted`

    def peek(self) -> str:
        while not (found := _SOLID.search(self.text, self.at)):
            if not self._more():
                self.at = len(self.text)
                return ""
        self.at = found.start()
        return found[0]

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self.at += found
        return found

    def value(self) -> Any:
        self.peek()
        self._check_size(end := self._end())
        try:
            value = json_value(self.text[self.at : end])
        except ValueError as error:
            self.place()
            value = self.fault(f"{str(error).rpartition(' at line ')[0]} in the record that starts")
        self.at = end
        return value

    def next_line_is_a_record(self) -> bool:
        while self.text.count("\n", self.at) < 2 and len(self.text) - self.at < RECORD_LIMIT and self._more():
            pass
        return bool(_RECORD_ON_THE_NEXT_LINE.match(self.text, self.at))

    def lines(self) -> Iterator[tuple[int, str]]:
        """The rest of the file, by line number."""
        while self.peek():
            while not (found := _LINE_END.search(self.text, self.at)) and self._more():
                self._check_size(self.at if "\n" in self.text else len(self.text))
            self._check_size(end := found.start() if found else len(self.text))
            yield self.place()[0], self.text[self.at : end]
            self.at = end

    def fault(self, cause: str, at: int | None = None) -> BadInput:
        at = self.at if at is None else at
        if "recursion limit" in cause:
            return _Malformed(TOO_DEEP)
        if at >= len(self.text):
            return _Malformed(CUT_OFF)
        line, column = self._place_of(at)
        return _Malformed(f"This is not valid JSON: {cause} at line {line} column {column + 1}. Fix it there.")

    def place(self) -> tuple[int, int]:
        self.line, self.column = self._place_of(self.at)
        self.counted = self.at
        return self.line, self.column

    def _end(self) -> int:
        while True:
            try:
                return _DECODER.raw_decode(self.text, self.at)[1]
            except json.JSONDecodeError as error:
                # The longest token that a chunk can cut without leaving a string open is a pair of \u escapes.
                # No token that is merely cut short has a closing bracket in it.
                is_followed = error.pos < len(self.text) - 12 or _CLOSER.search(self.text, error.pos)
                if is_followed and not error.msg.startswith("Unterminated"):
                    raise self.fault(error.msg.lower().removesuffix(" at"), error.pos) from None
                self._check_size(len(self.text))
                if not self._more():
                    raise _Malformed(CUT_OFF) from None
            except RecursionError:
                raise self.fault("recursion limit") from None
            except ValueError:
                raise self.fault("a number is too long in the record that starts") from None

    def _check_size(self, end: int) -> None:
        if end - self.at > RECORD_LIMIT or has_too_many_values(self.text, self.at, end):
            raise BadInput(
                f"The record at line {self.place()[0]} is over the limit of {RECORD_LIMIT // MEGABYTE} MB or "
                f"{MAX_VALUES:,} values. If it holds many calls, give them as a list, or one to a line."
            ) from None

    def _place_of(self, at: int) -> tuple[int, int]:
        if breaks := self.text.count("\n", self.counted, at):
            return self.line + breaks, at - self.text.rfind("\n", self.counted, at) - 1
        return self.line, self.column + at - self.counted

    def _more(self) -> bool:
        # Doubling keeps one huge record from being parsed once for every chunk.
        data = self.stream.read(max(CHUNK, len(self.text) - self.at))
        try:
            fresh = self.decoder.decode(data, final=not data)
        except UnicodeDecodeError as error:
            line = self.line + self.text.count("\n", self.counted) + error.object.count(b"\n", 0, error.start)
            raise (not_utf8(line) if data else BadInput(CUT_OFF)) from None
        if data:
            self.place()
            self.text, self.at, self.counted = self.text[self.at :] + fresh, 0, 0
        return bool(data)
