"""The records of a JSON list or of JSON lines, one at a time, so that a file's size does not decide the memory used."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import jiter

from scenarios_app.spec.base import BadInput, Path
from scenarios_app.spec.files import MEGABYTE, json_document
from scenarios_app.spec.limits import MAX_VALUES, TOO_DEEP, has_too_many_values

CHUNK = MEGABYTE
RECORD_LIMIT = 64 * MEGABYTE
CUT_OFF = "This is not valid JSON: it ends too soon. The file looks cut off; save or export it again."
_SOLID = re.compile(r"[^ \t\r\n]")
_DECODER = json.JSONDecoder()


def records(stream: BinaryIO, size: int) -> Iterator[tuple[Path, Any]]:
    """Each record with its place in the file. A lone object has no place."""
    if size <= CHUNK:
        document = json_document(stream.read(), "")
        yield from (((n,), each) for n, each in enumerate(document)) if isinstance(document, list) else [((), document)]
        return
    reader = _Reader(stream)
    if not reader.peek():
        raise BadInput("The file is empty.")
    count = 0
    if reader.take("["):
        while not reader.take("]"):
            if count and not reader.take(","):
                raise reader.fault("expected a comma")
            yield (count,), reader.value()
            count += 1
        if reader.peek():
            raise reader.fault("trailing characters")
    while reader.peek():
        value = reader.value()
        yield (count,) if count or reader.peek() else (), value
        count += 1


class _Reader:
    """The standard library finds where a record ends, and jiter reads it.

    ijson would do both, but it lets a repeated key replace the earlier one and sets no limit on nesting.
    """

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        self.decoder = codecs.getincrementaldecoder("utf-8-sig")()
        self.text, self.at, self.line, self.column = "", 0, 1, 0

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
            value = jiter.from_json(self.text[self.at : end].encode(), allow_inf_nan=False, catch_duplicate_keys=True)
        except ValueError as error:
            raise self.fault(f"{str(error).rpartition(' at line ')[0]} in the record that starts") from None
        self.at = end
        return value

    def fault(self, cause: str) -> BadInput:
        if "recursion limit" in cause:
            return BadInput(TOO_DEEP)
        if self.at >= len(self.text):
            return BadInput(CUT_OFF)
        line, column = self._place()
        return BadInput(f"This is not valid JSON: {cause} at line {line} column {column + 1}. Mend it there.")

    def _end(self) -> int:
        while True:
            try:
                return _DECODER.raw_decode(self.text, self.at)[1]
            except json.JSONDecodeError as error:
                # The longest token that a chunk can cut without leaving a string open is a pair of \u escapes.
                if not error.msg.startswith("Unterminated") and error.pos < len(self.text) - 12:
                    self.at = error.pos
                    raise self.fault(error.msg.lower().removesuffix(" at")) from None
                self._check_size(len(self.text))
                if not self._more():
                    raise BadInput(CUT_OFF) from None
            except RecursionError:
                raise self.fault("recursion limit") from None
            except ValueError:
                raise self.fault("a number is too long in the record that starts") from None

    def _check_size(self, end: int) -> None:
        if end - self.at > RECORD_LIMIT or has_too_many_values(self.text, self.at, end):
            raise BadInput(
                f"The record at line {self._place()[0]} is over the limit of {RECORD_LIMIT // MEGABYTE} MB or "
                f"{MAX_VALUES:,} values. If it holds many calls, give them as a list, or one to a line."
            ) from None

    def _place(self) -> tuple[int, int]:
        breaks = self.text.count("\n", 0, self.at)
        column = self.at - self.text.rfind("\n", 0, self.at) - 1
        return self.line + breaks, column if breaks else self.column + column

    def _more(self) -> bool:
        # Doubling keeps one huge record from being parsed once for every chunk.
        data = self.stream.read(max(CHUNK, len(self.text) - self.at))
        try:
            fresh = self.decoder.decode(data, final=not data)
        except UnicodeDecodeError as error:
            line = self.line + self.text.count("\n") + error.object.count(b"\n", 0, error.start)
            raise BadInput(f"Line {line} is not UTF-8 text. Save the file as UTF-8." if data else CUT_OFF) from None
        if data:
            self.line, self.column = self._place()
            self.text, self.at = self.text[self.at :] + fresh, 0
        return bool(data)
