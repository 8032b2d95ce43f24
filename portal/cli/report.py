"""A summary on standard output, and the exit status that goes with it."""

import sys
import tempfile
from collections.abc import Iterable
from itertools import islice
from typing import Any, NoReturn

from pydantic_core import to_json

from evaluations.core.gate import gate
from evaluations.core.results import Grade
from evaluations.core.summary import Summary, Tabulator

GRADES_A_WRITE = 100


class Report:
    """Grades as they come. Those for the JSON report wait on disk, so that memory stays flat."""

    def __init__(self, as_json: bool) -> None:
        self._tabulator, self._as_json = Tabulator(), as_json
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115

    def add(self, grade: Grade) -> None:
        self._tabulator.add(grade)
        if self._as_json:
            self._spool.write(to_json(grade) + b"\n")

    def close(self, **more: Any) -> Summary:
        """Prints the JSON report, if that was asked for."""
        summary = self._tabulator.summary()
        with self._spool:
            if self._as_json:
                self._spool.seek(0)
                print_json(summary, (line.rstrip() for line in self._spool), **more)
        return summary


def print_json(summary: Summary, calls: Iterable[bytes], **more: Any) -> None:
    """`calls` are grades that are already JSON, written a few at a time so that a large run needs little memory."""
    write, rest = sys.stdout.buffer.write, iter(calls)
    write(to_json({**summary.model_dump(mode="json"), **more})[:-1] + b',"calls":[' + next(rest, b""))
    while some := list(islice(rest, GRADES_A_WRITE)):
        write(b",\n" + b",\n".join(some))
    write(b"]}\n")
    sys.stdout.flush()


def finish(summary: Summary, minimum_rate: float | None) -> NoReturn:
    sys.exit(gate(summary, minimum_rate, None).status)
