"""What a command says, and exits with, when it cannot go on. Never 1, which says that the agent failed."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from portal import disk
from scenarios_app.spec.base import BadInput

BAD_INPUT, NO_RESULT = 2, 3


@contextmanager
def explained() -> Iterator[None]:
    try:
        try:
            yield
        finally:
            _flush_output()
    except (click.ClickException, click.exceptions.Exit):
        raise
    except (Exception, KeyboardInterrupt) as error:
        message, status = _explanation(error)
        with suppress(OSError):  # standard error may be on the full disk too
            click.echo(message, err=True)
        sys.exit(status)


def _flush_output() -> None:
    """Here, where a failure can still be told. What cannot be written is dropped, or Python would try again at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _explanation(error: BaseException) -> tuple[str, int]:
    cause = str(error).strip().partition("\n")[0]
    if isinstance(error, OSError) and error.strerror:
        cause = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if disk.is_full(error):
        return f"A disk is full, or cannot be written to. {cause}", NO_RESULT
    if isinstance(error, BadInput):
        return str(error), BAD_INPUT
    if isinstance(error, KeyboardInterrupt | click.Abort):
        return "Interrupted.", NO_RESULT
    from django.db import InterfaceError, OperationalError  # only now, since some commands never load Django

    if isinstance(error, InterfaceError | OperationalError):
        return f"The database failed: {cause}", NO_RESULT
    if isinstance(error, OSError):
        return f"The command could not finish: {cause}", NO_RESULT
    return f"{''.join(traceback.format_exception(error))}Voiceproof itself broke.", NO_RESULT
