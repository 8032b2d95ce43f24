"""Real SIPp and Kamailio, each on loopback alone."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from evaluations.audio.sound import to_mulaw, to_pcm
from tests.support import programs
from tests.support.calls import BOOKING, SLOT
from tests.support.installation import wait_for
from tests.support.sounds import spoken
from tests.support.voice_agents.sip import HOST, PASSWORD, USER

HERE = Path(__file__).parent


def _free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(count)]
        for each in sockets:
            each.bind((HOST, 0))
        return [each.getsockname()[1] for each in sockets]


@contextmanager
def _running(command, port, folder):
    log = folder / f"{port}.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=programs.sip_environment(), stdout=output, stderr=output
        )

    def is_listening():
        assert process.poll() is None, log.read_text()
        return any(each.laddr.port == port for each in psutil.Process(process.pid).net_connections())

    try:
        wait_for(is_listening)
        assert {each.laddr.ip for each in psutil.Process(process.pid).net_connections()} == {HOST}
        yield port
    finally:
        process.terminate()
        process.wait()


def sipp(folder, *arguments):
    """A context, which gives the port that takes calls."""
    port, media, control = _free_ports(3)
    loopback = ["-i", HOST, "-mi", HOST, "-ci", HOST, "-bind_local", "-p", port, "-mp", media, "-cp", control]
    return _running([programs.sip_programs() / "usr/bin/sipp", *loopback, "-nostdin", *arguments], port, folder)


def sipp_agent(folder, while_writing, afterwards):
    """It books a table, and says these two things."""
    folder.mkdir()
    (folder / "tools.json").write_text(json.dumps({"check_availability": SLOT, "create_reservation": BOOKING}))
    for name, words in {"first": while_writing, "last": afterwards}.items():
        (folder / f"{name}.ulaw").write_bytes(to_mulaw(to_pcm(spoken(words, rate=8000))))
    return sipp(folder, "-sf", HERE / "agent.xml", "-key", "book", f"{sys.executable} {HERE / 'book.py'}")


def kamailio(folder):
    """It relays a call to its address, once the caller has signed in."""
    root, (port,) = programs.sip_programs(), _free_ports(1)
    modules = next(root.glob("usr/lib/*/kamailio/modules"))
    options = ["-f", HERE / "kamailio.cfg", "-L", modules, "-l", f"udp:{HOST}:{port}", "-Y", folder, "-DD", "-E"]
    secrets = ["-A", f'USER_NAME="{USER}"', "-A", f'PASSWORD="{PASSWORD}"']
    return _running([root / "usr/sbin/kamailio", *options, *secrets], port, folder)
