"""The agent file, with the two things in it that only make sense outside the portal."""

import os
from typing import NamedTuple

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.catalogue import find_connector
from evaluations.connectors.settings import KEY
from scenarios_app.spec.authored import Authored, Given, names_a_file, read_authored
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, Problem, Row, parse

KEY_VARIABLE = "api_key_env"


class AgentFile(NamedTuple):
    """`secrets` are by their settings' names."""

    spec: AgentSpec
    secrets: dict[str, str]
    backend: Backend | None

    @property
    def key(self) -> str | None:
        return self.secrets.get(KEY)


def read_backend(given: Given) -> Backend:
    file = read_authored(given, "backend")
    with file.naming_lines():
        return parse(Backend, file.value, file.source)


def read_agent(given: Given, *, needs_key: bool = True) -> AgentFile:
    file = read_authored(given, "agent")
    with file.naming_lines():
        return _agent_in(file, needs_key)


def _agent_in(file: Authored, needs_key: bool) -> AgentFile:
    """A secret is given as the name of the variable that holds it, and `backend` may be the path of a backend file."""
    document = file.value
    variables: dict[str, str] = {}
    backend = None
    if isinstance(document, dict):
        variables = _take_variables(document, file.source)
        if names_a_file(str(document.get("backend"))):
            backend = read_backend(file.folder / document["backend"])
            document["backend"] = backend.name
    spec = parse(AgentSpec, document, file.source)
    unset = [name for name, variable in variables.items() if not os.environ.get(variable)]
    if needs_key and unset:
        mend = "The variable that this names is not set. Export it."
        raise BadInput([Problem((_variable_key(name),), mend) for name in unset], file.source)
    if spec.connector and (usual := spec.settings.key_variables.get(spec.audience)):
        variables.setdefault(KEY, usual)
    secrets = {name: os.environ[variable] for name, variable in variables.items() if os.environ.get(variable)}
    return AgentFile(spec, secrets, backend)


def _take_variables(document: Row, source: str) -> dict[str, str]:
    """Remove the keys that name variables, and return those variables by their secrets' names."""
    connector = find_connector(str(document.get("connector", "")))
    names = connector.settings_class.secret_names() if connector else []
    variables = {}
    for name in dict.fromkeys([KEY, *names]):
        key = _variable_key(name)
        if (written := key.removesuffix("_env")) in document:
            mend = f'Keep keys out of files: name an environment variable with "{key}".'
            raise BadInput([Problem((written,), mend)], source)
        if variable := document.pop(key, None):
            variables[name] = str(variable)
    return variables


def _variable_key(secret: str) -> str:
    return KEY_VARIABLE if secret == KEY else f"{secret}_env"
