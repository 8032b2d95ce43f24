"""The connectors. To add one, write its module and give it a line here."""

import importlib
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from evaluations.connectors.base import Connector


class Kind(NamedTuple):
    label: str
    needs: tuple[str, ...]


CONNECTORS = {
    "claude": Kind("Claude, with a prompt and the backend's tools", needs=("model",)),
    "openai_chat": Kind("An OpenAI-compatible chat endpoint", needs=("url", "model")),
    "http": Kind("Your own service, over HTTP", needs=("url",)),
}


def connector_class(name: str) -> type["Connector"]:
    return importlib.import_module(f"evaluations.connectors.{name}").CONNECTOR
