"""The portal's processes, started and stopped together."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence

from evaluations.jobs.dispatch import Flag
from portal.child import STOP_SECONDS
from scenarios_app.spec.base import BadInput

RESTART_SECONDS = 2


def require_free_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise BadInput(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port.") from None


def web_command(host: str, port: int, processes: int) -> list[str]:
    options = f"--interface wsgi --host {host} --port {port} --blocking-threads 16 --log-level error"
    options += f" --workers {processes} --respawn-failed-workers --workers-kill-timeout {STOP_SECONDS - 5}"
    return ["granian", *options.split(), "portal.wsgi:application"]


def serve(host: str, port: int, helpers: Sequence[list[str]], on_ready: Callable[[], None], processes: int = 1) -> None:
    """Run until told to stop. A helper that dies is started again; if the web server or this process dies, all end.

    Each helper is a module's name and its arguments.
    """
    os.environ["VOICEPROOF_LOCAL_URL"] = f"http://localhost:{port}" if host != "127.0.0.1" else f"http://{host}:{port}"
    stop = Flag()
    stop.set_on(signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    web, *running = (spawn(command) for command in [web_command(host, port, processes), *helpers])
    try:
        while web.poll() is None and not stop.is_set() and not is_listening(host, port):
            time.sleep(0.05)
        if web.poll() is None and not stop.is_set():
            on_ready()
        while web.poll() is None and not stop.wait(RESTART_SECONDS):
            running = [p if p.poll() is None else spawn(command) for p, command in zip(running, helpers, strict=True)]
    finally:
        end(web, *running)
    if not stop.is_set():
        raise ChildProcessError(f"The web server ended with status {web.returncode}.")


def is_listening(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True


def spawn(command: list[str]) -> subprocess.Popen[bytes]:
    as_a_child = [sys.executable, "-P", "-m", "portal.child", str(os.getpid()), *command]
    # In a session of its own, a child gets one signal from us and not a second from the terminal.
    return subprocess.Popen(as_a_child, stdin=subprocess.DEVNULL, start_new_session=True)


def end(*processes: subprocess.Popen[bytes]) -> None:
    for process in processes:
        process.terminate()
    for process in processes:
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
