"""The agent file, with the two things in it that only make sense on the command line."""

import os
from pathlib import Path
from typing import NamedTuple

from evaluations.connectors.agent import AgentSpec
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, Problem, parse
from scenarios_app.spec.files import read_json

USUAL_VARIABLES = {
    "https://api.openai.com:443": "OPENAI_API_KEY",
    "wss://api.openai.com:443": "OPENAI_API_KEY",
    "wss://generativelanguage.googleapis.com:443": "GEMINI_API_KEY",
}


class AgentFile(NamedTuple):
    spec: AgentSpec
    key: str | None
    backend: Backend | None


def read_backend(path: Path) -> Backend:
    return parse(Backend, read_json(path), str(path))


def read_agent(path: Path, *, needs_key: bool = True) -> AgentFile:
    """`api_key_env` names the variable that holds the key, and `backend` may be the path of a backend file."""
    document = read_json(path)
    variable = backend = None
    if isinstance(document, dict):
        variable = document.pop("api_key_env", None)
        if "api_key" in document:
            mend = 'Keep keys out of files: name an environment variable with "api_key_env".'
            raise BadInput([Problem(("api_key",), mend)], str(path))
        if str(document.get("backend")).endswith(".json"):
            backend = read_backend(path.parent / document["backend"])
            document["backend"] = backend.name
    spec = parse(AgentSpec, document, str(path))
    if needs_key and variable and not os.environ.get(str(variable)):
        raise BadInput([Problem(("api_key_env",), "The variable that this names is not set. Export it.")], str(path))
    variable = variable or USUAL_VARIABLES.get(spec.audience)
    return AgentFile(spec, os.environ.get(str(variable)) if variable else None, backend)
