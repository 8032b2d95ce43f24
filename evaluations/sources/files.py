"""Reading a call file of any supported format."""

import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path as FilePath
from typing import Any, BinaryIO

from evaluations.audio.stored import is_audio
from evaluations.core.call import MAX_EVENTS, CallRecord
from evaluations.sources.catalogue import reader_of, vendor_labels
from evaluations.sources.faults import MOST_FAULTS_IN_A_ROW, good_calls
from evaluations.sources.json_records import records
from evaluations.sources.shared.limits import MAX_ENTRIES, check_turns, within_limits
from evaluations.sources.wrappers import paged
from scenarios_app.spec.base import BadInput, Path
from scenarios_app.spec.files import DOCUMENT_LIMIT, MEGABYTE
from scenarios_app.spec.limits import check_shape
from scenarios_app.spec.wording import listed

CALL_FILE_LIMIT = 512 * MEGABYTE
_CUES = re.compile(rb"WEBVTT|(\d+\s+)?[\d:,.]+ *-->")


def read_calls(path: FilePath, agent_speaker: str | None = None, language: str = "en") -> Iterator[CallRecord]:
    """Calls without an id are named after their file."""
    calls = iter_file(path, agent_speaker, language)
    first = list(islice(calls, 2))
    for number, call in enumerate(chain(first, calls), 1):
        if call.id:
            yield call
        else:
            suffix = f"-{number}" if len(first) > 1 else ""
            yield call.model_copy(update={"id": path.stem[:180] + suffix})


def iter_file(path: FilePath, agent_speaker: str | None = None, language: str = "en") -> Iterator[CallRecord]:
    try:
        with path.open("rb") as file:
            stream = file if file.seekable() else io.BytesIO(file.read(CALL_FILE_LIMIT + 1))
            yield from iter_calls(stream, str(path), agent_speaker, language)
    except OSError as error:
        raise BadInput(f"The file cannot be read: {error.strerror}. Check the path.", str(path)) from None


def iter_calls(
    stream: BinaryIO, name: str, agent_speaker: str | None = None, language: str = "en"
) -> Iterator[CallRecord]:
    """At least one call, or BadInput. Calls that cannot be read are reported together, after all the others."""
    stream.seek(0, io.SEEK_END)
    size = stream.tell()
    stream.seek(0)
    try:
        if size > CALL_FILE_LIMIT:
            raise BadInput(f"The file is over the limit of {CALL_FILE_LIMIT // MEGABYTE} MB. Split it.")
        head = stream.read(16)
        stream.seek(0)
        if is_audio(head, name):
            from evaluations.sources.formats import recording

            yield recording.read(stream, name, agent_speaker, language)
        else:
            yield from _calls(stream, size, name, agent_speaker)
    except BadInput as error:
        error.source = name
        raise error from None


def _calls(stream: BinaryIO, size: int, name: str, agent_speaker: str | None) -> Iterator[CallRecord]:
    """The content decides the format. The name only chooses whose complaint a damaged file gets."""
    head = stream.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n")
    stream.seek(0)
    suffix = name.lower().rpartition(".")[2]
    is_json = not head or head.startswith(b"{") or (head.startswith(b"[") and suffix not in ("csv", "tsv"))
    # These two readers are imported here because their libraries are slow to load.
    if _CUES.match(head) or (suffix in ("vtt", "srt") and not is_json):
        from evaluations.sources.formats import subtitles

        yield within_limits(subtitles.read(stream.read(DOCUMENT_LIMIT + 1), agent_speaker))
    elif is_json or suffix in ("json", "jsonl", "ndjson"):
        yield from _json_calls(records(stream, size), size)
    else:
        from evaluations.sources.formats import sheet

        yield from good_calls(((), read) for read in sheet.call_readers(stream.read(DOCUMENT_LIMIT + 1), agent_speaker))


def _json_calls(found: Iterator[tuple[Path, Any]], size: int) -> Iterator[CallRecord]:
    opening = []  # up to the first record that can be read, which shows what the others are
    for record in islice(found, MOST_FAULTS_IN_A_ROW):
        opening.append(record)
        if not isinstance(record[1], BadInput):
            break
    if not opening:
        raise BadInput("The file holds no calls.")
    place, first = opening[-1]
    found = chain(opening, found)
    if place and not reader_of(first) and reader_of([first]):  # the records are the turns of one call
        found = iter([((), _turns(found, size))])
    yield from good_calls((at, partial(_json_call, document)) for at, document in _with_pages_opened(found))


def _with_pages_opened(found: Iterator[tuple[Path, Any]]) -> Iterator[tuple[Path, Any]]:
    for at, document in found:
        if next(paged(document), None) and not reader_of(document):
            yield from ((at + place, record) for place, record in paged(document))
        else:
            yield at, document


def _json_call(document: Any) -> CallRecord:
    if isinstance(document, BadInput):
        raise document
    check_shape(document, MAX_ENTRIES)
    if not (reader := reader_of(document)):
        raise BadInput(
            'This is not a call. Give an object with "events", OpenAI-style "messages", or a finished call from '
            f"{listed(vendor_labels(), 'or')}."
        )
    return within_limits(reader.read(document))


def _turns(found: Iterator[tuple[Path, Any]], size: int) -> list[Any]:
    if size > DOCUMENT_LIMIT:  # they are all held at once
        raise BadInput(f"A file of one call's messages is over the limit of {DOCUMENT_LIMIT // MEGABYTE} MB. Split it.")
    turns = [record for _, record in islice(found, MAX_EVENTS + 1)]
    check_turns(len(turns))
    if fault := next((turn for turn in turns if isinstance(turn, BadInput)), None):
        raise fault
    return turns
