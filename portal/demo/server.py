"""The example agent as a web service, which the portal reaches like anyone's agent."""

import asyncio
import random
import socket
import threading

from aiohttp import web

from portal.demo import bistro

MODEL = "demo-rules"
OUTAGE_CHANCE = 0.015
QUICKER = 0.4  # for the version that has a month of runs to play before the demo opens


def application(think_seconds: float) -> web.Application:
    async def answer(request: web.Request) -> web.Response:
        version, body = request.match_info["version"], await request.json()
        await asyncio.sleep(
            think_seconds * (QUICKER if version == bistro.PROMPTED else 1) * random.lognormvariate(0, 0.4)
        )
        if version == "flaky" and random.random() < OUTAGE_CHANCE:
            return web.json_response({"error": "The example agent's host had a hiccup."}, status=502)
        reply = bistro.reply(version, body)
        # It has no tokens, so it reports words, which the demo's price list gives a made-up price.
        usage = {"model": MODEL, "input_tokens": len(str(body).split()), "output_tokens": len(str(reply).split())}
        return web.json_response({**reply, "usage": usage})

    app = web.Application()
    app.router.add_post(f"/{{version:{'|'.join([*bistro.VERSIONS, bistro.PROMPTED])}}}", answer)
    app.router.add_get(f"/phone/{{version:{'|'.join(bistro.VERSIONS)}}}", _take_call)
    return app


async def _take_call(request: web.Request) -> web.StreamResponse:
    from portal.demo.phone_bot import take_call  # needs the speech extra

    return await take_call(request)


def start_in_thread(host: str, preferred_port: int = 0, think_seconds: float = 0.25) -> str:
    """Serve for as long as this process lives, and return the address."""
    try:
        listener = socket.create_server((host, preferred_port), backlog=1024)
    except (OSError, OverflowError):
        listener = socket.create_server((host, 0), backlog=1024)
    options = {"sock": listener, "handle_signals": False, "print": None, "access_log": None}
    threading.Thread(target=web.run_app, args=[application(think_seconds)], kwargs=options, daemon=True).start()
    return f"http://{host}:{listener.getsockname()[1]}"
