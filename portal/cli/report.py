"""A summary on standard output, and the exit status that goes with it."""

import sys
from collections.abc import Iterable
from typing import Any, NoReturn

from pydantic_core import to_json

from evaluations.core.summary import Summary

PASSED, FAILED, INCONCLUSIVE = 0, 1, 3


def print_json(summary: Summary, calls: Iterable[bytes], **more: Any) -> None:
    """`calls` are grades that are already JSON, written one at a time so that a large run needs little memory."""
    write = sys.stdout.buffer.write
    write(to_json({**summary.model_dump(mode="json"), **more})[:-1] + b',"calls":[')
    for number, call in enumerate(calls):
        write(b",\n" * bool(number) + call)
    write(b"]}\n")
    sys.stdout.flush()


def finish(summary: Summary, minimum_rate: float | None) -> NoReturn:
    sys.exit(INCONCLUSIVE if summary.too_inconclusive else PASSED if summary.meets(minimum_rate) else FAILED)
