"""Retell's posts to a trial's tools.

A function with `max_retry` is posted again after any failure, and nothing marks a post as a retry. If the backend
took longer than the function's timeout, a real system would get the request twice, and so the backend does. If it had
answered in time, the answer was lost on its way, which is no fault of the agent's, so it is only sent again.
"""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from evaluations.connectors.base import ToolAnswer, ToolEnvelope, ToolRequest
from evaluations.connectors.hosted.deliveries import Deliveries
from evaluations.connectors.retell.client import LABEL
from evaluations.connectors.retell.tools import Function
from evaluations.net.outage import NotUnderstood
from evaluations.sources.shared.arguments import tool_arguments
from evaluations.sources.shared.payloads import dig

SPOKEN_MEANWHILE = "execution_message"


@dataclass
class _Post:
    function: Function
    body: str
    request: ToolRequest
    arrived: float
    timely_answer: ToolAnswer | None = None
    retries: int = 0

    def is_retried_by(self, function: Function, body: str) -> bool:
        is_the_same = (function, body) == (self.function, self.body)
        return is_the_same and self.timely_answer is not None and self.retries < function.most_retries


class RetellEnvelope(ToolEnvelope):
    """For one conversation. `check` is told the names of the tools that are asked for, and may raise an `Outage`."""

    def __init__(self, functions: Sequence[Function], check: Callable[[list[str]], None]) -> None:
        self._functions, self._check = functions, check
        self.redirected = {function.name for function in functions}
        self.deliveries = Deliveries(LABEL, self.redirected)
        self.run: list[ToolRequest] = []
        self._taken_for_retries: list[ToolRequest] = []
        self._last: _Post | None = None

    def requests(self, name: str, body: str) -> list[ToolRequest]:
        function, arguments = self._read(name, body)
        self.deliveries.note([function.name])
        self._check([function.name])
        if self._last and self._last.is_retried_by(function, body):
            self._last.retries += 1
            self._taken_for_retries.append(self._last.request)
            return []
        self.run.append(request := ToolRequest(f"post_{len(self.run)}", function.name, arguments))
        self._last = _Post(function, body, request, time.monotonic())
        return [request]

    def reply(self, answers: list[ToolAnswer]) -> Any:
        """It is the bare result, so that the function's `response_variables` find their values."""
        post = self._last
        assert post
        if not answers and post.timely_answer:
            return post.timely_answer.result
        (answer,) = answers
        is_timely = time.monotonic() - post.arrived < post.function.timeout_seconds
        if answer.request is post.request and answer.ok and is_timely:
            post.timely_answer = answer
        return answer.result

    def still_to_run(self, made: Sequence[str]) -> list[ToolRequest]:
        """Posts that were taken for retries, and that Retell's list of the calls `made` shows to be the agent's own."""
        unrun = Counter(made) - Counter(request.name for request in self.run)
        repeated = []
        for request in self._taken_for_retries:
            if unrun[request.name]:
                unrun[request.name] -= 1
                repeated.append(request._replace(id=f"{request.id}_again"))
        self._taken_for_retries = []
        self.run += repeated
        return repeated

    def _read(self, route: str, body: str) -> tuple[Function, Any]:
        posted = tool_arguments(body).get("args")
        for function in self._functions:
            if function.route != route or posted is None:
                continue
            if function.has_bare_arguments:
                return function, _own_arguments(function, posted)
            if dig(posted, "name") == function.name:
                return function, _own_arguments(function, posted.get("args"))
        raise NotUnderstood(LABEL, f'a request to "{route}" that fits none of the agent\'s functions')


def _own_arguments(function: Function, arguments: Any) -> Any:
    """Retell has the model write what it says during a function as one more of its arguments."""
    if not isinstance(arguments, dict) or function.declares(SPOKEN_MEANWHILE):
        return arguments
    return {name: value for name, value in arguments.items() if name != SPOKEN_MEANWHILE}
