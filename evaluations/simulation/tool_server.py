"""A listener through which an agent calls its own trial's tools, for as long as the trial lasts."""

import secrets
import socket
from collections.abc import Callable

from aiohttp import web
from pydantic_core import to_json

from evaluations.connectors.base import ToolEnvelope
from evaluations.net.outage import Outage
from evaluations.simulation.toolbox import Toolbox
from scenarios_app.spec.files import MEGABYTE

EXPIRED = "This address has expired: its trial is over."
ARGUMENTS_LIMIT = MEGABYTE


class ToolServer:
    """`publish` turns a trial's address on this worker into one that the agent can reach."""

    def __init__(self, host: str, publish: Callable[[str], str]) -> None:
        self._host, self._publish = host, publish
        self._open: dict[str, tuple[Toolbox, ToolEnvelope]] = {}

    async def start(self) -> None:
        application = web.Application(client_max_size=ARGUMENTS_LIMIT)
        application.router.add_post("/{token}/{tool}", self._handle)
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        listener = socket.create_server((self._host, 0), backlog=1024)
        self._base = f"http://{self._host}:{listener.getsockname()[1]}"
        await web.SockSite(self._runner, listener).start()

    async def close(self) -> None:
        await self._runner.cleanup()

    @property
    def address(self) -> str:
        """As an agent would be given it, but for no trial."""
        return self._publish(self._base)

    def admit(self, toolbox: Toolbox, envelope: ToolEnvelope | None = None) -> str:
        token = f"{toolbox.conversation_id}.{secrets.token_urlsafe(18)}"
        self._open[token] = toolbox, envelope or ToolEnvelope()
        toolbox.on_close(lambda: self._open.pop(token))
        return self._publish(f"{self._base}/{token}")

    async def _handle(self, request: web.Request) -> web.Response:
        body = (await request.read()).decode(errors="replace")
        toolbox, envelope = self._open.get(request.match_info["token"], (None, None))
        if not (toolbox and envelope) or toolbox.exhausted:
            return web.json_response({"error": EXPIRED}, status=410)
        try:
            requests = envelope.requests(request.match_info["tool"], body)
            answers = [await toolbox.use_from_outside(each) for each in requests]
        except Outage as outage:
            toolbox.outage = outage
            return web.json_response({"error": "The tool's own system is unavailable."}, status=503)
        return web.json_response(body=to_json(envelope.reply(answers)))
