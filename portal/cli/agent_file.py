"""The agent file, with the two things in it that only make sense outside the portal."""

import os
from typing import NamedTuple

from evaluations.connectors.agent import AgentSpec
from scenarios_app.spec.authored import Authored, Given, names_a_file, read_authored
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, Problem, parse

USUAL_VARIABLES = {
    "https://api.openai.com:443": "OPENAI_API_KEY",
    "wss://api.openai.com:443": "OPENAI_API_KEY",
    "wss://generativelanguage.googleapis.com:443": "GEMINI_API_KEY",
}


class AgentFile(NamedTuple):
    spec: AgentSpec
    key: str | None
    backend: Backend | None


def read_backend(given: Given) -> Backend:
    file = read_authored(given, "backend")
    with file.naming_lines():
        return parse(Backend, file.value, file.source)


def read_agent(given: Given, *, needs_key: bool = True) -> AgentFile:
    file = read_authored(given, "agent")
    with file.naming_lines():
        return _agent_in(file, needs_key)


def _agent_in(file: Authored, needs_key: bool) -> AgentFile:
    """`api_key_env` names the variable that holds the key, and `backend` may be the path of a backend file."""
    document = file.value
    variable = backend = None
    if isinstance(document, dict):
        variable = document.pop("api_key_env", None)
        if "api_key" in document:
            mend = 'Keep keys out of files: name an environment variable with "api_key_env".'
            raise BadInput([Problem(("api_key",), mend)], file.source)
        if names_a_file(str(document.get("backend"))):
            backend = read_backend(file.folder / document["backend"])
            document["backend"] = backend.name
    spec = parse(AgentSpec, document, file.source)
    if needs_key and variable and not os.environ.get(str(variable)):
        raise BadInput([Problem(("api_key_env",), "The variable that this names is not set. Export it.")], file.source)
    variable = variable or USUAL_VARIABLES.get(spec.audience)
    return AgentFile(spec, os.environ.get(str(variable)) if variable else None, backend)
