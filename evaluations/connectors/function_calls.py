"""Calling a user's function, plain or async, so that nothing it does can hold up or break the trials' own loop."""

import asyncio
import contextvars
import inspect
import os
import threading
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple


class Outcome(NamedTuple):
    """An error travels as a value, since asyncio gives its own meaning to some, such as TimeoutError and SystemExit."""

    value: Any = None
    error: BaseException | None = None


class FunctionCaller:
    """Async functions run on `loop`, or else on one of our own. They see the context variables of whoever made this."""

    def __init__(self, function: Callable[[Any], Any], loop: asyncio.AbstractEventLoop | None) -> None:
        self._function, self._context = function, contextvars.copy_context()
        self._loop = loop

    async def call(self, argument: Any) -> Outcome:
        context = self._context.copy()
        called: Future[Outcome] = Future()
        # A pool would make calls wait their turn, and a function that hangs would keep the program from ending.
        threading.Thread(target=context.run, args=[self._call_into, called, argument], daemon=True).start()
        outcome = await asyncio.wrap_future(called)
        if not inspect.isawaitable(outcome.value):
            return outcome
        loop = self._loop or _lasting_loop(os.getpid())
        awaited = context.copy().run(asyncio.run_coroutine_threadsafe, _outcome_of(outcome.value), loop)
        return await asyncio.wrap_future(awaited)

    def _call_into(self, called: Future[Outcome], argument: Any) -> None:
        if not called.set_running_or_notify_cancel():
            return
        try:
            outcome = Outcome(self._function(argument))
        except BaseException as error:
            outcome = Outcome(error=error)
        called.set_result(outcome)


def place_of(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{Path(frame.filename).name}:{frame.lineno}"


def raised(error: BaseException) -> str:
    """Such as "KeyError: 'sku' at shop.py:12"."""
    return f"{traceback.format_exception_only(error)[0].strip()[:300]} at {place_of(error)}"


async def _outcome_of(awaitable: Awaitable[Any]) -> Outcome:
    try:
        return Outcome(await awaitable)
    except BaseException as error:
        return Outcome(error=error)


@cache
def _lasting_loop(process_id: int) -> asyncio.AbstractEventLoop:
    """One for each process, because an agent's async clients are tied to the loop that first used them."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="async agents", daemon=True).start()
    return loop
