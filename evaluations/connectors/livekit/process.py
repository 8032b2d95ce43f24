"""An agent's process. Only the worker's own environment says what may be run: an agent's settings just pick a name."""

import asyncio
import os
import shlex
import signal
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from evaluations.connectors.livekit.happenings import WHO
from evaluations.net.outage import Outage
from scenarios_app.spec.wording import quoted

PROGRAMS = "VOICEPROOF_LIVEKIT_AGENTS"
EXAMPLE = "/srv/agent/.venv/bin/python /srv/agent/agent.py"
PASSED_ON = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "SSL_CERT_FILE", "HF_HOME")
LAUNCHER = Path(__file__).with_name("launcher.py")
LOG_TAIL_BYTES = 2000


class Program(NamedTuple):
    python: Path
    agent_file: Path


def listed_program(name: str) -> Program:
    for entry in os.environ.get(PROGRAMS, "").split(","):
        listed_name, _, paths = entry.partition("=")
        if listed_name.strip() == name:
            return _program(name, paths)
    raise Outage(f'"{name}" is not in {PROGRAMS}. Where the workers run, set that to "{name}={EXAMPLE}".', "setup")


def _program(name: str, paths: str) -> Program:
    try:
        python, agent_file = (Path(path).expanduser().absolute() for path in shlex.split(paths))
    except ValueError:
        raise Outage(f'In {PROGRAMS}, "{name}" needs a Python and a file, like "{name}={EXAMPLE}".', "setup") from None
    for path in (python, agent_file):
        if not path.is_file():
            raise Outage(f'{PROGRAMS} names {path} for "{name}", but there is no such file.', "setup")
    return Program(python, agent_file)


class AgentProcess:
    def __init__(self, process: asyncio.subprocess.Process, log: Path) -> None:
        self._process, self._log = process, log

    async def ending(self) -> str:
        """Wait for it to end, and say how it did."""
        status = await self._process.wait()
        lines = self._log.read_bytes()[-LOG_TAIL_BYTES:].decode(errors="replace").strip().splitlines()
        last_words = f" Its last line was {quoted(lines[-1], 300)}." if lines else ""
        return f"{WHO}'s process ended with status {status}.{last_words}"


@asynccontextmanager
async def running(program: Program, address: str, variables: Mapping[str, str]) -> AsyncIterator[AgentProcess]:
    """It dials `address`. At the end it is killed, so that nothing that it does after a call reaches production."""
    with tempfile.TemporaryDirectory(prefix="voiceproof-agent-", ignore_cleanup_errors=True) as folder:
        log = Path(folder, "log")
        environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        process = await _start(program, address, {**environment, **variables, "TMPDIR": folder}, log)
        try:
            yield AgentProcess(process, log)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()


async def _start(program: Program, address: str, environment: dict[str, str], log: Path) -> asyncio.subprocess.Process:
    try:
        with log.open("wb") as output:
            return await asyncio.create_subprocess_exec(
                program.python,
                LAUNCHER,
                program.agent_file,
                address,
                stdin=asyncio.subprocess.PIPE,
                stdout=output,
                stderr=output,
                cwd=program.agent_file.parent,
                env=environment,
                start_new_session=True,
            )
    except OSError as error:
        raise Outage(f"{program.python} could not be run ({error.strerror}).", "setup") from None
