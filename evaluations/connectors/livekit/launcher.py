"""Runs a LiveKit agent in console mode, in the agent's own Python. Usage: AGENT_FILE HOST:PORT

It is `python -m livekit.agents console`, except that nothing listens beyond loopback, a crash ends the process, and the
process never outlives the worker that started it.
"""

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


def main(agent_file: str, address: str) -> None:
    threading.Thread(target=end_with_the_worker, daemon=True).start()
    sys.path[0] = os.getcwd()  # or the modules beside this one would hide the agent's own

    from livekit.agents.__main__ import _discover_server
    from livekit.agents.cli.cli import _run_tcp_console

    server = _discover_server(agent_file)
    server._host, server._port, server._prometheus_port = "127.0.0.1", 0, None
    server._entrypoint_fnc = exiting_on_error(server._entrypoint_fnc)
    _run_tcp_console(server=server, connect_addr=address)


if __name__ == "__main__":
    main(*sys.argv[1:])
