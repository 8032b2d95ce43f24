"""Cutting a stream of calls into chunks, so that memory stays flat however long the stream is."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item")
FEWEST_TO_SHARE = 500  # fewer are done before other processes would be of help
SHARED_CHUNK = 250


class Chunks(NamedTuple, Generic[Item]):
    """`concurrency` is each process's part of the whole."""

    chunks: Iterator[list[Item]]
    processes: int
    concurrency: int


def shared_out(
    items: Iterable[Item], concurrency: int, most_processes: int, is_large: Callable[[Item], bool]
) -> Chunks[Item]:
    """A large item, such as a recording, ends its chunk."""
    stream = iter(items)
    first = next(_cut(stream, FEWEST_TO_SHARE, is_large), [])
    processes = most_processes if len(first) == FEWEST_TO_SHARE else 1
    each = concurrency // processes
    size = max(FEWEST_TO_SHARE if processes == 1 else SHARED_CHUNK, each)
    return Chunks(_cut(chain(first, stream), size, is_large), processes, each)


def _cut(items: Iterator[Item], most: int, is_last: Callable[[Item], bool]) -> Iterator[list[Item]]:
    chunk: list[Item] = []
    for item in items:
        chunk.append(item)
        if len(chunk) == most or is_last(item):
            yield chunk
            chunk = []
    if chunk:
        yield chunk
