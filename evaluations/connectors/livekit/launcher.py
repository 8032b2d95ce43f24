"""Runs a LiveKit agent in console mode, in the agent's own Python. Usage: AGENT_FILE HOST:PORT

It is `python -m livekit.agents console`, except that nothing listens beyond loopback, a crash ends the process, the
process never outlives the worker that started it, and an agent that would run its real tools is never started.
"""

import asyncio
import json
import os
import signal
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable
from typing import Any

Entrypoint = Callable[[Any], Awaitable[None]]


def end_with_the_worker() -> None:
    """The worker holds the other end of our input, which therefore closes even if the worker is killed."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(os.getpid(), signal.SIGKILL)


def exiting_on_error(entrypoint: Entrypoint) -> Entrypoint:
    """LiveKit would log the error and run on, which looks like an agent that has hung up or is slow to start."""

    async def run(context: Any) -> None:
        try:
            await entrypoint(context)
        except Exception:
            traceback.print_exc()
            os._exit(1)

    return run


def start_only_routed_sessions() -> None:
    """Any other gets an agent with the same tools and no model or greeting, so that the refusal can name the tools."""
    from livekit.agents import Agent, AgentSession

    start = AgentSession.start

    async def start_if_routed(session: Any, agent: Any, **options: Any) -> Any:
        if getattr(session, "voiceproof_routed", False):  # route_tools sets this
            return await start(session, agent, **options)
        await start(session, Agent(instructions="", tools=agent.tools, llm=None), **options)
        return await asyncio.Event().wait()  # the code that follows may prompt a greeting, or call a tool

    AgentSession.start = start_if_routed


def main(agent_file: str, address: str) -> None:
    threading.Thread(target=end_with_the_worker, daemon=True).start()
    sys.path[0] = os.getcwd()  # or the modules beside this one would hide the agent's own

    from livekit.agents.__main__ import _discover_server
    from livekit.agents.cli.cli import _run_tcp_console

    trial = json.loads(os.environ.get("VOICEPROOF_TRIAL", "null"))
    if trial and not trial["allows_production"]:
        start_only_routed_sessions()
    server = _discover_server(agent_file)
    server._host, server._port, server._prometheus_port = "127.0.0.1", 0, None
    server._entrypoint_fnc = exiting_on_error(server._entrypoint_fnc)
    _run_tcp_console(server=server, connect_addr=address)


if __name__ == "__main__":
    main(*sys.argv[1:])
